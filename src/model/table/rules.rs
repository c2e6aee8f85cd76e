//! Which of a row's rules apply to each other row, and in what order.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Record;
use crate::limits;
use crate::source::Span;

/// The ids of the rows that have each tag.
pub type TaggedRows = HashMap<String, BTreeSet<usize>>;

/// The rows that a rule's `with` or `unless` stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RowSet {
    pub rows: BTreeSet<usize>,
    pub tags: BTreeSet<String>,
    /// Whether it has `"*"`.
    pub any: bool,
}

/// How a [`RowSet`] comes to hold a row.
#[derive(Clone, Copy)]
enum Precedence {
    Name,
    Tag,
    Any,
}

impl RowSet {
    fn has_by_tag(&self, row: usize, tagged: &TaggedRows) -> bool {
        self.tags.iter().filter_map(|tag| tagged.get(tag)).any(|rows| rows.contains(&row))
    }

    fn contains(&self, row: usize, tagged: &TaggedRows) -> bool {
        self.any || self.rows.contains(&row) || self.has_by_tag(row, tagged)
    }

    /// The rows that it holds at `precedence`, and at none before it.
    fn rows_at(&self, precedence: Precedence, tagged: &TaggedRows, row_count: usize) -> BTreeSet<usize> {
        let unnamed = |row: &usize| !self.rows.contains(row);
        match precedence {
            Precedence::Name => self.rows.clone(),
            Precedence::Tag => {
                self.tags.iter().filter_map(|tag| tagged.get(tag)).flatten().copied().filter(unnamed).collect()
            }
            Precedence::Any if self.any => {
                (0..row_count).filter(|row| unnamed(row) && !self.has_by_tag(*row, tagged)).collect()
            }
            Precedence::Any => BTreeSet::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub span: Span,
    pub with: RowSet,
    pub unless: RowSet,
    /// Whether the rules after it still get their turn.
    pub falls_through: bool,
    pub record: Record,
}

/// One row's rules in one rule set.
#[derive(Debug, Default)]
pub struct RuleList {
    pub rules: Vec<Rule>,
    /// For each other row, the indices of the rules that apply to it, in order. A chain that is longer than
    /// [`limits::RULES_PER_PAIR`] is cut off one past that.
    pub chains: BTreeMap<usize, Vec<usize>>,
}

/// What became of a rule, over all the rows that it was tried against. Rules are given by their indices.
#[derive(Clone, Debug, Default)]
pub struct RuleUse {
    /// Whether it comes first for some row.
    pub leads: bool,
    /// A rule that it comes after for some row.
    pub follows: Option<usize>,
    /// A rule that hides it from some row.
    pub hidden_by: Option<usize>,
    pub hides_another: bool,
    /// Whether its `unless` takes some row away from its `with`.
    pub excludes_a_row: bool,
}

impl RuleList {
    /// Matches `rules` against every row. A rule hides those after it, unless it falls through or they have its `with`.
    pub fn new(rules: Vec<Rule>, tagged: &TaggedRows, row_count: usize) -> (Self, Vec<RuleUse>) {
        // Rules with the same `with` are outcomes for one partner. They share the index of the first of them.
        let mut first_with = HashMap::new();
        let mut partners = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            partners.push(*first_with.entry(&rule.with).or_insert(index));
        }

        let mut uses = vec![RuleUse::default(); rules.len()];
        let mut chains = BTreeMap::<usize, Vec<usize>>::new();
        // For each other row, the first of its rules that does not fall through.
        let mut hiding = HashMap::<usize, usize>::new();
        for precedence in [Precedence::Name, Precedence::Tag, Precedence::Any] {
            for (index, rule) in rules.iter().enumerate() {
                for other in rule.with.rows_at(precedence, tagged, row_count) {
                    if rule.unless.contains(other, tagged) {
                        uses[index].excludes_a_row = true;
                        continue;
                    }
                    if let Some(&earlier) = hiding.get(&other)
                        && partners[earlier] != partners[index]
                    {
                        uses[index].hidden_by = Some(earlier);
                        uses[earlier].hides_another = true;
                        continue;
                    }
                    if !rule.falls_through {
                        hiding.entry(other).or_insert(index);
                    }
                    let chain = chains.entry(other).or_default();
                    match chain.first() {
                        Some(&first) => uses[index].follows = Some(first),
                        None => uses[index].leads = true,
                    }
                    if chain.len() <= limits::RULES_PER_PAIR {
                        chain.push(index);
                    }
                }
            }
        }
        (Self { rules, chains }, uses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    const WATER: usize = 1;
    const MUD: usize = 2;

    /// Reads `water`, `mud`, `*` and tags.
    fn row_set(names: &[&str]) -> RowSet {
        let mut set = RowSet::default();
        for &name in names {
            match name {
                "water" => _ = set.rows.insert(WATER),
                "mud" => _ = set.rows.insert(MUD),
                "*" => set.any = true,
                tag => _ = set.tags.insert(tag.into()),
            }
        }
        set
    }

    fn rule(with: &[&str]) -> Rule {
        Rule {
            span: Span { file: FileId(0), start: 0, end: 0 },
            with: row_set(with),
            unless: RowSet::default(),
            falls_through: false,
            record: Record::default(),
        }
    }

    /// The chains for air, water and mud.
    fn chains(rules: Vec<Rule>) -> [Vec<usize>; 3] {
        let tagged = TaggedRows::from([("wet".into(), [WATER, MUD].into()), ("soil".into(), [MUD].into())]);
        let (list, _) = RuleList::new(rules, &tagged, 3);
        [0, WATER, MUD].map(|other| list.chains.get(&other).cloned().unwrap_or_default())
    }

    #[test]
    fn a_name_hides_a_tag_and_a_tag_hides_any() {
        assert_eq!(chains(vec![rule(&["*"]), rule(&["wet"]), rule(&["water"])]), [[0], [2], [1]]);
    }

    #[test]
    fn the_first_of_two_different_partners_hides_the_second() {
        assert_eq!(chains(vec![rule(&["soil"]), rule(&["wet"])]), [vec![], vec![1], vec![0]]);
        assert_eq!(chains(vec![rule(&["water"]), rule(&["water", "mud"])]), [vec![], vec![0], vec![1]]);
    }

    #[test]
    fn rules_with_the_same_partner_are_outcomes() {
        let rules = vec![rule(&["water", "soil"]), rule(&["*"]), rule(&["soil", "water"])];
        assert_eq!(chains(rules), [vec![1], vec![0, 2], vec![0, 2]]);
    }

    #[test]
    fn a_rule_that_falls_through_applies_once_and_hides_nothing() {
        let conditional = Rule { falls_through: true, ..rule(&["water", "wet", "*"]) };
        assert_eq!(chains(vec![conditional, rule(&["wet"]), rule(&["*"])]), [[0, 2], [0, 1], [0, 1]]);
    }

    #[test]
    fn a_row_that_is_left_out_goes_on_to_later_rules() {
        let picky = Rule { unless: row_set(&["soil"]), ..rule(&["wet"]) };
        assert_eq!(chains(vec![picky, rule(&["*"])]), [[1], [0], [1]]);
    }
}
