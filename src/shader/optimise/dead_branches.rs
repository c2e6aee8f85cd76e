//! Drops the branches that overrides have made dead, with the functions that only they call.
//!
//! A driver would find them too, but it may first write out every call in them, and its time grows with that size.

use naga::{Block, Expression, Function, Literal, Module, Statement};

use crate::shader::ir::{self, Behavior, Value};

/// The module's overrides have been filled in. Globals that only dead code used are dropped too.
pub fn drop_dead_branches(module: &mut Module) {
    let known: Vec<_> = ir::functions(module).map(|function| known_conditions(module, function)).collect();
    if known.iter().flatten().all(Option::is_none) {
        return;
    }
    for (function, known) in ir::functions_mut(module).zip(known) {
        keep_live_sides(&mut function.body, &known, false);
        drop_after_return(&mut function.body);
        // naga keeps whatever has a name.
        function.named_expressions.clear();
    }
    naga::compact::compact(module, naga::compact::KeepUnused::No);
}

/// By expression: its value, if it is a constant `bool`.
fn known_conditions(module: &Module, function: &Function) -> Vec<Option<bool>> {
    let known = |value: Value| {
        let mut expression = &function.expressions[value];
        while let Expression::Constant(constant) = *expression {
            expression = &module.global_expressions[module.constants[constant].init];
        }
        if let Expression::Literal(Literal::Bool(holds)) = *expression { Some(holds) } else { None }
    };
    function.expressions.iter().map(|(value, _)| known(value)).collect()
}

fn keep_live_sides(block: &mut Block, known: &[Option<bool>], is_in_loop: bool) {
    for statement in block.iter_mut() {
        if let Statement::If { condition, accept, reject } = statement
            && let Some(holds) = known[condition.index()]
        {
            let [live, dead] = if holds { [accept, reject] } else { [reject, accept] };
            let hides_the_rest = !Behavior::of_block(live).next && Behavior::of_block(dead).next;
            *dead = Block::new();
            // naga writes nothing after a plain `break`, though the loop's `continuing` may name values from there.
            if !(is_in_loop && hides_the_rest) {
                *statement = Statement::Block(std::mem::take(live));
            }
        }
        let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
        for inner in ir::blocks_mut(statement) {
            keep_live_sides(inner, known, is_in_loop);
        }
    }
}

/// Only a function's own body is cut short, since a loop's `continuing` may name what its body never reaches.
fn drop_after_return(body: &mut Block) {
    if let Some(last) = body.iter().position(|statement| !Behavior::of(statement).next) {
        body.cull(last + 1..);
    }
}

#[cfg(test)]
mod tests {
    use naga::back::pipeline_constants::process_overrides;
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    const SHADER: &str = "
        override wide: bool;
        override side: u32;
        @group(0) @binding(0) var<storage, read_write> cells: array<atomic<u32>>;
        fn when_wide() -> u32 { return atomicAdd(&cells[0], 1u); }
        fn when_narrow() -> u32 { return atomicAdd(&cells[1], 1u); }
        fn when_no_side() -> u32 { return atomicLoad(&cells[2]); }
        fn when_data_says() {}
        fn size() -> u32 {
            if side != 0u { return side; }
            let measured = when_no_side();
            return measured;
        }
        @compute @workgroup_size(1) fn main() {
            loop {
                if wide { let old = when_wide(); atomicStore(&cells[old], 1u); break; }
                let next = when_narrow();
                continuing { break if next > size(); }
            }
            if atomicLoad(&cells[3]) > 0u { when_data_says(); }
        }";

    fn functions_left(wide: bool, side: u32) -> String {
        let validate =
            |module: &Module| Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap();
        let module = naga::front::wgsl::parse_str(SHADER).unwrap();
        let info = validate(&module);
        let values = [("wide".into(), wide.into()), ("side".into(), side.into())].into_iter().collect();
        let mut module = process_overrides(&module, &info, None, &values).unwrap().0.into_owned();
        drop_dead_branches(&mut module);
        naga::back::spv::write_vec(&module, &validate(&module), &Default::default(), None).unwrap();
        let names: Vec<_> = module.functions.iter().filter_map(|(_, function)| function.name.as_deref()).collect();
        names.join(" ")
    }

    #[test]
    fn only_what_an_override_rules_out_is_dropped() {
        assert_eq!(functions_left(false, 4), "when_narrow when_data_says size");
        assert_eq!(functions_left(true, 0), "when_wide when_narrow when_no_side when_data_says size");
    }
}
