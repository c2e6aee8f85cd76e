//! Resolves passes: first their shaders, which give the buffers types, and then whatever needs types and sizes.

use naga::ShaderStage;

use super::Builder;
use super::expr::Site;
use super::program::Draft;
use super::scope::Entity;
use super::steps::{Context, Pending};
use crate::diagnostic::all;
use crate::layout::{Region, Scalar};
use crate::model::{Formula, How, Launch, PassId, PassKind, Role, Use, View, Words};
use crate::syntax::field_path::FieldPath;
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, ComputeDecl, LaunchDecl, Target};
use crate::syntax::resource::FlagOrNames;

impl Builder<'_> {
    pub fn resolve_passes(&mut self, pending: &Pending) {
        self.load_shaders(pending);
        let (mut drafts, mut copies, mut doubtful) = (Vec::new(), Vec::new(), self.model.incomplete);
        for (id, body, context) in &pending.passes {
            self.enter(context);
            let errors = self.problems.errors();
            let draft = match body {
                Body::Compute(decl) => {
                    self.draft(*id, &decl.shader, &[(ShaderStage::Compute, decl.entry.as_ref())], context)
                }
                Body::Render(decl) => self.draft(*id, &decl.shader, &super::render::entries(decl), context),
                Body::Copy { from, to } => {
                    let ends = [from, to].map(|end| self.view(end, context.site).map(|view| view.resource));
                    copies.extend(ends[0].zip(ends[1]).map(<[_; 2]>::from));
                    None
                }
                _ => None,
            };
            doubtful |= self.problems.errors() > errors
                || (draft.is_none() && matches!(body, Body::Compute(_) | Body::Render(_)));
            drafts.push(draft);
        }
        self.type_unused_buffers(&copies, doubtful);
        self.measure_resources();

        for ((id, body, context), draft) in pending.passes.iter().zip(drafts) {
            self.enter(context);
            let resolved = match body {
                Body::Compute(decl) => self.compute(*id, decl, draft, context),
                Body::Render(decl) => self.render(*id, decl, draft, context),
                Body::Clear { resource, value } => self.clear(resource, value.as_ref(), context),
                Body::Copy { from, to } => self.copy(from, to, context),
                Body::Loop { .. } | Body::Include { .. } => None,
            };
            match resolved.filter(|(_, uses)| !uses.iter().any(|it| self.spoiled.contains(&it.view.resource))) {
                Some((kind, uses)) => (self.model.passes[*id].kind, self.model.passes[*id].uses) = (kind, uses),
                None => self.excuse_keys(context),
            }
        }
        for &(id, ref name, site) in &pending.flags {
            self.model.loops[id].flag = self.words(name, 1, site);
            self.model.incomplete |= self.model.loops[id].flag.is_none();
        }
        for scope in (0..self.scopes.len()).map(super::scope::ScopeId) {
            let defaults = self.scopes[scope].decl.defaults.bind.clone();
            let mapped = self.scopes[scope].parent.map(|parent| (parent, self.scopes[scope].mapped.clone()));
            defaults.good().for_each(|(_, target)| self.check_named(scope, target));
            if let Some((parent, mapped)) = mapped {
                let resources = mapped.values().filter(|(_, it)| !self.is_uniform(parent, &it.name.value));
                resources.collect::<Vec<_>>().into_iter().for_each(|(_, target)| self.check_named(parent, target));
            }
        }
        self.report_unused_keys();
    }

    /// An instance may be included at different loop depths in different stages.
    fn enter(&mut self, context: &Context) {
        context.included_at.iter().for_each(|&(scope, loops)| self.scopes[scope].loops = loops);
    }

    fn compute(
        &mut self,
        id: PassId,
        decl: &ComputeDecl,
        draft: Option<Draft>,
        context: &Context,
    ) -> Option<(PassKind, Vec<Use>)> {
        let default = self.scopes[context.site.scope].decl.defaults.over.clone().map(LaunchDecl::Over);
        let launch = match decl.launch.as_ref().or(default.as_ref()) {
            Some(launch) => self.launch(launch, context.site),
            None => {
                let message = "a Compute pass needs one of `over`, `threads`, `workgroups` and `indirect`";
                self.problems.error(self.model.passes[id].span, message).none()
            }
        };
        let (program, mut uses) = self.program(id, draft?, context)?;
        if let Some(Launch::Indirect(words)) = launch {
            self.use_indirect(id, words, &mut uses)?;
        }
        self.promise_overwrites(&decl.shader.overwrites, &mut uses, context.site)?;
        Some((PassKind::Compute(program, launch?), uses))
    }

    fn launch(&mut self, decl: &LaunchDecl, site: Site) -> Option<Launch> {
        let mut counts = |terms: &[_], what| all(terms.iter().map(|term| self.count(term, what, u32::MAX, site)));
        match decl {
            LaunchDecl::Threads(axes) => counts(&axes.0, "a thread count").map(Launch::Threads),
            LaunchDecl::Workgroups(axes) => counts(&axes.0, "a workgroup count").map(Launch::Workgroups),
            LaunchDecl::Indirect(name) => self.words(name, 3, site).map(Launch::Indirect),
            LaunchDecl::Over(target) => match self.find_named(&target.name, site)? {
                super::scope::Found { entity: Entity::Table(table), .. } => {
                    Some(Launch::Threads(vec![Formula::number(self.model.tables[table].max as f64, target.name.span)]))
                }
                found => self.view_of(found, target, site).map(Launch::Over),
            },
        }
    }

    pub fn use_indirect(&mut self, id: PassId, words: Words, uses: &mut Vec<Use>) -> Option<()> {
        let draws = uses.iter().any(|it| it.how == How::Attachment);
        if let Some(clash) =
            uses.iter().find(|it| it.view.resource == words.buffer && (it.writes || (draws && it.writable)))
        {
            let (pass, buffer) = (&self.model.passes[id].name, &self.model.resources[words.buffer].name);
            let problem =
                self.problems.error(words.span, format!("pass \"{pass}\" writes `{buffer}`, its own indirect buffer"));
            return problem.also(clash.global, "written here").help("write the counts in an earlier pass").none();
        }
        uses.push(Use::read(View::whole(words.buffer, words.span), How::Indirect));
        Some(())
    }

    /// What `"resource"` or `"buffer.field"` selects.
    pub fn region(&mut self, target: &Target, site: Site) -> Option<(View, Region)> {
        let span = target.name.span;
        let path = FieldPath::parse(&target.name.value).map_err(|cause| _ = self.problems.error(span, cause)).ok()?;
        let view = self.view(&Target { name: Name { value: path.root.clone(), span }, ..target.clone() }, site)?;
        let resource = &self.model.resources[view.resource];
        let selected = match resource.texture.is_some() && !path.parts.is_empty() {
            true => Err(format!("`{}` is a texture, which has no fields", path.root)),
            false => resource.layout.select(&path.parts, self.model.env.shapes[view.resource].count()),
        };
        match selected {
            Ok(region) => Some((view, region)),
            Err(cause) => self
                .problems
                .error(span, cause)
                .also(self.typed.get(&view.resource).copied(), "its type is declared here")
                .none(),
        }
    }

    /// The place of `count` consecutive `u32`. A single one must be named exactly.
    pub fn words(&mut self, name: &Name, count: usize, site: Site) -> Option<Words> {
        let (view, region) = self.region(&Target::whole(&name.value, name.span), site)?;
        let (buffer, resource) = (view.resource, &self.model.resources[view.resource]);
        let size = region.layout.size(self.model.env.shapes[buffer].count());
        let word = |at: usize| region.layout.scalar_at(at * 4) == Some(Scalar::U32);
        if resource.texture.is_none()
            && region.repeats.is_none()
            && size >= 4 * count
            && (count > 1 || size == 4)
            && (0..count).all(word)
        {
            return Some(Words { buffer, offset: region.offset, span: name.span });
        }
        let wanted = if count == 1 { "one u32".into() } else { format!("{count} u32 in a row") };
        let found =
            if resource.texture.is_some() { "a texture".into() } else { format!("{size} bytes of {}", region.layout) };
        let problem =
            self.problems.error(name.span, format!("`{}` must be {wanted} in a buffer, but is {found}", name.value));
        problem.also(self.typed.get(&buffer).copied(), "its type is declared here").none()
    }

    pub fn promise_overwrites(&mut self, decl: &FlagOrNames, uses: &mut [Use], site: Site) -> Option<()> {
        let promised = match decl {
            FlagOrNames::No => Vec::new(),
            FlagOrNames::Yes => {
                let written = || uses.iter().filter(|it| it.writes).map(|it| it.view.resource);
                let doubled: Vec<_> =
                    written().filter(|&id| uses.iter().any(|it| it.view.resource == id && !it.writes)).collect();
                let transients = written().filter(|&id| self.model.resources[id].role == Role::Transient);
                if doubled.is_empty() { transients.collect() } else { doubled }
            }
            FlagOrNames::Named(names) => all(names.iter().map(|name| {
                let id = self.view(&Target::whole(&name.value, name.span), site)?.resource;
                let written = uses.iter().any(|it| it.view.resource == id && it.writes);
                if written {
                    Some(id)
                } else {
                    self.problems.error(name.span, format!("the pass does not write `{}`", name.value)).none()
                }
            }))?,
        };
        uses.iter_mut()
            .filter(|it| it.writes && promised.contains(&it.view.resource))
            .for_each(|it| it.overwrites = true);
        Some(())
    }
}
