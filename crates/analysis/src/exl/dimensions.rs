//! Names of dimensions, and the operators that drop, add, rename or move along one.

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::expr::{NodeId, Op};
use exl_model::schema::{DimType, Dimension, Dims, Member};
use exl_model::{Name, names};
use exl_syntax::ast::{Argument, ExprKind};
use smol_str::StrExt;

use super::checker::{At, Checker, all_sound};
use super::literals::{member_of, whole};
use super::values::Value;
use crate::annotations::{Expectation, Symbol};

impl<'db> Checker<'db> {
    pub fn note_dimension(&mut self, at: At<'db>, name: &Name, ty: Option<DimType>) {
        self.note(at.frame, at.span(), || Symbol::Dimension { name: name.clone(), ty, is_definition: false });
    }

    pub fn unknown_dimension<T>(&mut self, at: At<'db>, name: &Name, dims: &Dims) -> Option<T> {
        self.note_dimension(at, name, None);
        let near = names::nearest(name, dims.iter().map(|dimension| dimension.name.as_str())).map(names::written);
        let finer = |time: &&Dimension| DimType::from_name(name).and_then(DimType::frequency) > time.ty.frequency();
        let error = Diagnostic::new(Code::UnknownDimension, at.span(), format!("there is no dimension `{name}` here"));
        let error = match dims.times().find(finer) {
            Some(time) => error.with_near(Some(format!("{}({})", name.to_lowercase(), names::written(&time.name)))),
            None => error.with_near(near),
        };
        let help = match name.as_str() {
            "value" => "a cube's own name stands for its values, as in `filter(X, X > 0)`".to_owned(),
            _ if dims.is_empty() => "no cube here has any dimension".to_owned(),
            _ => format!("the dimensions are {dims}"),
        };
        self.report(at.frame, error.with_help(help))
    }

    /// A bare dimension of an operand, which is `None` if it is broken.
    pub fn dimension(&mut self, at: At<'db>, dims: Option<&Dims>) -> Option<Dimension> {
        let at = self.resolve(at)?;
        self.expect(at, || Expectation::Dimension(dims.cloned().unwrap_or_default()));
        let ExprKind::Name(name) = at.kind() else {
            return self.fail(at, Code::BadArgument, "the name of a dimension is needed here");
        };
        let found = dims.and_then(|dims| dims.named(name));
        self.note_dimension(at, name, found.map(|dimension| dimension.ty));
        match found {
            Some(dimension) => Some(dimension.clone()),
            None => self.unknown_dimension(at, name, dims?),
        }
    }

    /// The name that a new dimension gets, written at `span` of a frame.
    pub fn new_dimension(&mut self, frame: usize, span: Span, name: &Name, ty: Option<DimType>) -> Option<Name> {
        if let Some(argument) = self.binding(frame, span, name) {
            let at = argument?.unbracketed();
            let ExprKind::Name(name) = at.kind() else {
                return self.fail(at, Code::BadArgument, "a name for the new dimension is needed here");
            };
            return self.new_dimension(at.frame, at.span(), name, ty);
        }
        self.note(frame, span, || Symbol::Dimension { name: name.clone(), ty, is_definition: true });
        if name.eq_ignore_ascii_case("value") {
            let message = "a dimension cannot be called `value`, which is the column of the measure";
            return self.report(frame, Diagnostic::new(Code::BadArgument, span, message));
        }
        Some(name.clone())
    }

    /// The dimensions, unless two have one name. `spans` shows each in the text of the frame.
    pub fn distinct(
        &mut self,
        frame: usize,
        dimensions: Vec<Dimension>,
        spans: impl Fn(usize) -> Span,
    ) -> Option<Dims> {
        for (index, dimension) in dimensions.iter().enumerate() {
            let name = &dimension.name;
            let folded = name.to_lowercase_smolstr();
            let is_twin = |earlier: &&Dimension| earlier.name.to_lowercase_smolstr() == folded;
            let Some(twin) = dimensions[..index].iter().find(is_twin).map(|twin| &twin.name) else { continue };
            let bad = |message| Diagnostic::new(Code::BadArgument, spans(index), message);
            let error = match twin == name {
                true => bad(format!("two dimensions would be called `{name}`")),
                false => bad(format!("the dimension `{name}` differs from `{twin}` only in case"))
                    .with_help("databases would take them for one column"),
            };
            return self.report(frame, error);
        }
        Some(dimensions.into_iter().collect())
    }

    /// The two sides of `dimension = member`.
    fn fixed(&mut self, at: At<'db>, dims: Option<&Dims>) -> Option<(At<'db>, At<'db>)> {
        self.expect(at, || Expectation::Dimension(dims.cloned().unwrap_or_default()));
        match at.kind() {
            ExprKind::Compare(Comparison::Equal, left, right) => Some((at.to(*left), at.to(*right))),
            _ => self.fail(at, Code::BadArgument, "this argument is written `dimension = member`"),
        }
    }

    pub fn slice(&mut self, at: At<'db>, operand: At<'db>, arguments: &[At<'db>]) -> Option<NodeId> {
        let operand = self.cube(operand);
        let dims = operand.map(|operand| self.dims(operand));
        let fixed = all_sound(arguments.iter().map(|argument| self.sliced_member(*argument, dims.as_ref())))?;
        let is_fixed = |name: &Name, among: &[(Name, Member)]| among.iter().any(|(fixed, _)| fixed == name);
        if let Some(index) = (1..fixed.len()).find(|index| is_fixed(&fixed[*index].0, &fixed[..*index])) {
            return self.fail(arguments[index], Code::BadArgument, format!("`{}` is fixed twice", fixed[index].0));
        }
        let kept = dims?.iter().filter(|dimension| !is_fixed(&dimension.name, &fixed)).cloned().collect();
        Some(self.add(at, Op::Slice(fixed), vec![operand?], kept))
    }

    fn sliced_member(&mut self, argument: At<'db>, dims: Option<&Dims>) -> Option<(Name, Member)> {
        let (name, member) = self.fixed(argument, dims)?;
        let Some(dimension) = self.dimension(name, dims) else {
            self.skim(member);
            return None;
        };
        self.expect(member, || Expectation::Member(dimension.clone()));
        Some((dimension.name.clone(), self.member(member, dimension.ty)?))
    }

    pub fn extend(&mut self, at: At<'db>, operand: At<'db>, arguments: &[At<'db>]) -> Option<NodeId> {
        let mut node = self.cube(operand);
        for argument in arguments {
            let added = self.added_member(*argument);
            node = node.zip(added).and_then(|(operand, (name, member))| {
                let dimensions =
                    self.dims(operand).iter().cloned().chain([Dimension::new(name, member.ty())]).collect();
                let dims = self.distinct(at.frame, dimensions, |_| argument.span())?;
                Some(self.add(at, Op::Extend(member), vec![operand], dims))
            });
        }
        node
    }

    fn added_member(&mut self, argument: At<'db>) -> Option<(Name, Member)> {
        let (name, value) = self.fixed(argument, None)?;
        // A dimension that is named after a frequency has it, as a group that is named after a roll-up does.
        let named_type = match self.resolve(name).map(At::kind) {
            Some(ExprKind::Name(word)) => DimType::from_name(word).filter(|ty| ty.frequency().is_some()),
            _ => None,
        };
        let member = match self.literal(value) {
            Some(found) if let Some(period) = named_type.and_then(|ty| member_of(&found, ty)) => Some(period),
            Some(Value::Member(member)) => Some(member),
            Some(Value::Number(_)) if self.is_unset(value) => Some(Member::Int(1)),
            Some(other) => whole(&other)
                .map(Member::Int)
                .or_else(|| self.fail(value, Code::TypeMismatch, "a member is a text, a whole number or a parameter")),
            None => None,
        };
        let ExprKind::Name(written) = name.kind() else {
            return self.fail(name, Code::BadArgument, "a name for the new dimension is needed here");
        };
        Some((self.new_dimension(name.frame, name.span(), written, member.as_ref().map(Member::ty))?, member?))
    }

    pub fn rename(&mut self, at: At<'db>, operand: At<'db>, arguments: &'db [Argument]) -> Option<NodeId> {
        let operand = self.cube(operand);
        let dims = operand.map(|operand| self.dims(operand));
        let renamings = all_sound(arguments.iter().map(|argument| self.renaming(at, argument, dims.as_ref())))?;
        let (dims, mut renamed) = dims.map(|dims| (dims.clone(), dims.to_vec()))?;
        for (index, (old, new)) in renamings.iter().enumerate() {
            if renamings[..index].iter().any(|(earlier, _)| earlier == old) {
                return self.fail(
                    at.to(arguments[index].value),
                    Code::BadArgument,
                    format!("`{old}` is renamed twice"),
                );
            }
            renamed[dims.position(old)?].name = new.clone();
        }
        let renamed = self.distinct(at.frame, renamed, |_| at.span())?;
        Some(self.add(at, Op::Rename, vec![operand?], renamed))
    }

    fn renaming(&mut self, at: At<'db>, argument: &'db Argument, dims: Option<&Dims>) -> Option<(Name, Name)> {
        if at.to(argument.value).kind().is_condition() {
            return self.fail(at.to(argument.value), Code::BadArgument, "a renaming is written `old as new`");
        }
        let old = self.dimension(at.to(argument.value), dims);
        let Some(alias) = &argument.alias else {
            return old.and_then(|_| {
                self.fail(at.to(argument.value), Code::BadArgument, "a renaming is written `old as new`")
            });
        };
        let new = self.new_dimension(at.frame, alias.span, &alias.name, old.as_ref().map(|old| old.ty));
        Some((old?.name, new?))
    }

    pub fn shift(&mut self, at: At<'db>, operand: At<'db>, steps: At<'db>, along: Option<At<'db>>) -> Option<NodeId> {
        let node = self.cube(operand);
        let dims = node.map(|node| self.dims(node));
        let steps = self.whole_number(steps, "the number of steps", i32::MIN.into()..=i32::MAX.into());
        let dimension = match along {
            Some(along) => match self.dimension(along, dims.as_ref())? {
                Dimension { name, ty: DimType::Text } => {
                    return self.fail(along, Code::TypeMismatch, format!("`{name}` is text, which cannot be shifted"));
                }
                dimension => dimension,
            },
            None => self.time_dimension((operand, node?), "shift", "name the dimension: `shift(X, 1, dimension)`")?,
        };
        Some(self.add(at, Op::Shift { dimension: dimension.name, steps: steps? }, vec![node?], dims?))
    }

    /// The one time dimension that an operator works along.
    pub fn time_dimension(&mut self, (at, node): (At<'db>, NodeId), operator: &str, help: &str) -> Option<Dimension> {
        let dims = self.dims(node);
        let times: Vec<&Dimension> = dims.times().collect();
        let found = match times.as_slice() {
            [time] => return Some((*time).clone()),
            [] => "none".to_owned(),
            several => names::listed(several.iter().map(|time| format!("`{}`", time.name)), "and"),
        };
        let message = format!("`{operator}` needs one time dimension, but {} has {found}", self.describe(at));
        self.report(at.frame, Diagnostic::new(Code::BadArgument, at.span(), message).with_help(help))
    }
}
