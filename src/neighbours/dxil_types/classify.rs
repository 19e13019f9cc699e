//! Turns the evidence about each pointer into its typed-pointer type.

use super::graph::{Graph, IrValue, Pointee, PointerId, Signature, space_of};
use crate::support::limits::NESTING;
use crate::syntax::ir::Type;
use crate::{Error, Result};

pub struct Classifier<'g, 'a> {
    graph: &'g Graph<'a>,
    /// Pointers that are taken to point to `i8`, whatever the graph says.
    disputed: Vec<bool>,
    states: Vec<State>,
    /// The depth of the recursion: how many pointers' types are being worked out.
    waiting: u32,
}

#[derive(Clone)]
enum State {
    Unseen,
    Waiting,
    Done(Option<Typed>),
}

#[derive(Clone)]
struct Typed {
    text: String,
    /// How many levels of pointer the type has.
    depth: u32,
}

impl Typed {
    fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), depth: 0 }
    }

    fn pointer_in(self, space: u32) -> Self {
        let text =
            if space == 0 { format!("{}*", self.text) } else { format!("{} addrspace({space})*", self.text) };
        Self { text, depth: self.depth + 1 }
    }

    /// The type of a value about which nothing more is known.
    fn fallback(ty: Type) -> Self {
        match space_of(ty) {
            Some(space) => Self::plain("i8").pointer_in(space),
            None if ty == Type::Unsized => Self::plain("metadata"),
            None => Self::plain(ty),
        }
    }
}

impl<'g, 'a> Classifier<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, disputed: Vec<bool>) -> Self {
        Self { graph, disputed, states: vec![State::Unseen; graph.pointers.len()], waiting: 0 }
    }

    /// The type of a pointer, or `None` where LLVM's `classifyPointerType` would meet a null type.
    pub fn pointer_type(&mut self, id: PointerId) -> Result<Option<String>> {
        Ok(self.pointer(id)?.map(|typed| typed.text))
    }

    pub fn value_type(&mut self, value: IrValue) -> Result<String> {
        Ok(self.value(value)?.text)
    }

    fn value(&mut self, value: IrValue) -> Result<Typed> {
        let typed = value.pointer.map(|id| self.pointer(id)).transpose()?.flatten();
        Ok(typed.unwrap_or_else(|| Typed::fallback(value.ty)))
    }

    fn pointer(&mut self, id: PointerId) -> Result<Option<Typed>> {
        let pointer = &self.graph.pointers[id];
        match &self.states[id] {
            State::Done(typed) => return Ok(typed.clone()),
            // A type cannot hold itself, so there the pointer falls back to `i8*`.
            State::Waiting => return Ok(None),
            State::Unseen => self.states[id] = State::Waiting,
        }
        let too_deep = || {
            Error::new(format!(
                "the type of `{}` is part of one nested past the limit of {NESTING} levels",
                pointer.name
            ))
        };
        if self.waiting >= NESTING {
            return Err(too_deep());
        }
        self.waiting += 1;
        let pointee = match &pointer.pointee {
            Pointee::Agreed(ty) if !self.disputed[id] => Some(Typed::plain(ty)),
            Pointee::Agreed(_) | Pointee::Unknown | Pointee::Disputed => Some(Typed::plain("i8")),
            Pointee::Pointer(user) if space_of(user.ty).is_some() => Some(self.value(*user)?),
            // The user is a GEP that gives a vector of pointers.
            Pointee::Pointer(_) => Some(Typed::fallback(Type::pointer(pointer.space))),
            Pointee::Function(signature) => Some(self.signature(signature)?),
            Pointee::Constructors(len) => Some(Typed::plain(format!("[{len} x {{ i32, void ()*, i8* }}]"))),
            Pointee::Null => None,
        };
        self.waiting -= 1;
        let typed = pointee.map(|pointee| pointee.pointer_in(pointer.space));
        if typed.as_ref().is_some_and(|typed| typed.depth > NESTING) {
            return Err(too_deep());
        }
        self.states[id] = State::Done(typed.clone());
        Ok(typed)
    }

    fn signature(&mut self, signature: &Signature) -> Result<Typed> {
        let mut values =
            |values: &[IrValue]| values.iter().map(|&value| self.value(value)).collect::<Result<Vec<_>>>();
        let (returned, parameters) = (values(&signature.returned)?, values(&signature.parameters)?);
        let result = match returned.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other.text == first.text) => first.clone(),
            // Of the types with no size, only a token can be a result.
            _ if signature.result == Type::Unsized => Typed::plain("token"),
            _ => Typed::fallback(signature.result),
        };
        let depth = parameters.iter().fold(result.depth, |depth, parameter| depth.max(parameter.depth));
        let parameters =
            parameters.iter().map(|parameter| &*parameter.text).chain(signature.variadic.then_some("..."));
        Ok(Typed { text: format!("{} ({})", result.text, parameters.collect::<Vec<_>>().join(", ")), depth })
    }
}
