//! Global variables, aliases and the headers of functions.

use super::blocks::Prologue;
use super::keywords::Before;
use super::lexer::{Group, Kind};
use super::parser::{Parser, skip_group};
use crate::Result;
use crate::syntax::ir::{DebugNode, Function, Global, GlobalKind, Parameter, Type};

#[rustfmt::skip]
const LINKAGES: &[&str] = &[
    "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
    "common", "appending", "extern_weak",
];

const VISIBILITIES: &[&str] =
    &["dso_local", "dso_preemptable", "default", "hidden", "protected", "dllimport", "dllexport"];

const UNNAMED_ADDRESS: &[&str] = &["unnamed_addr", "local_unnamed_addr"];

impl<'a> Parser<'_, 'a> {
    /// Returns whether the linkage is that of a declaration.
    fn linkage(&mut self) -> bool {
        let external = self.eat_any(&["external", "extern_weak"]);
        while self.eat_any(LINKAGES) || self.eat_any(VISIBILITIES) {}
        external
    }

    pub(super) fn variable_or_alias(&mut self) -> Result<Global<'a>> {
        let name = self.name(Kind::Global)?.text;
        self.expect(Kind::Equals)?;
        let is_exported = !LINKAGES.contains(&self.token.text());
        let start = self.token.start;
        let external = self.linkage();
        let mut words = self.module.text[start..self.token.start].split_whitespace();
        let is_dso_local =
            words.any(|word| matches!(word, "private" | "internal" | "dso_local" | "hidden" | "protected"));
        if self.eat_word("thread_local") {
            self.skip_arguments()?;
        }
        self.eat_any(UNNAMED_ADDRESS);
        let (address_space, kind) = if self.eat_any(&["alias", "ifunc"]) {
            (self.aliasee()?, GlobalKind::Alias)
        } else {
            (self.address_space()?.unwrap_or(0), self.variable(external)?)
        };
        let (mut align, mut absolute) = (None, None);
        while self.eat(Kind::Comma) {
            if self.at(Kind::Metadata) {
                if let ("!absolute_symbol", node) = self.attachment()? {
                    absolute = node.range.map(|(_, &range)| range);
                }
            } else if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if !self.placement()? && !self.skip_new_keyword(Before::Anything)? {
                return Err(self.unexpected("a property of a global, such as `align`"));
            }
        }
        self.function_attributes()?;
        Ok(Global { name, address_space, kind, is_exported, is_dso_local, align, absolute })
    }

    fn variable(&mut self, external: bool) -> Result<GlobalKind<'a>> {
        self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.unexpected("`global`, `constant` or `alias`"));
        }
        let ty = self.member_type()?;
        let initializer = if external { None } else { Some(self.constant(ty)?) };
        Ok(GlobalKind::Variable { ty, initializer, is_constant })
    }

    /// Returns the address space of what an alias stands for.
    fn aliasee(&mut self) -> Result<u32> {
        self.ty()?;
        self.expect(Kind::Comma)?;
        let offset = self.token.start;
        let ty = match self.word() {
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => self.expression()?.ty,
            _ => self.typed_constant()?.ty,
        };
        ty.address_space().ok_or_else(|| self.error(offset, format!("an alias needs a pointer, not `{ty}`")))
    }

    /// One of the properties that say where a global is put, if one is next.
    fn placement(&mut self) -> Result<bool> {
        if self.eat_any(&["section", "partition", "code_model", "gc"]) {
            self.string()?;
        } else if self.eat_word("comdat") {
            self.skip_arguments()?;
        } else if self.eat_word("align") {
            self.alignment()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// A declaration or a definition. `braces` is the outline's guess at the body.
    pub(super) fn function(&mut self, braces: Option<Group>) -> Result<(Global<'a>, Function<'a>)> {
        let line = self.token.line;
        let defined = self.word() == b"define";
        self.token.advance();
        let (mut work_group_size, mut subprogram) = self.function_attachments()?;
        self.linkage();
        let convention = self.convention()?;
        let result_attributes = self.value_attributes(Before::Type)?;
        let result = self.ty()?;
        let result_attributes = self.fit_attributes(result_attributes, result)?;
        let name = self.name(Kind::Global)?.text;
        let mut prologue = Prologue::default();
        let (parameters, variadic) = self.parameters(&mut prologue)?;

        self.eat_any(UNNAMED_ADDRESS);
        let address_space = self.address_space()?.unwrap_or(self.module.layout.program_space);
        let attributes = self.function_attributes()?;
        while self.placement()? || self.skip_new_keyword(Before::Anything)? {}
        while self.eat_any(&["prefix", "prologue", "personality"]) {
            self.typed_constant()?;
        }

        let mut body = None;
        if defined {
            (work_group_size, subprogram) = self.function_attachments()?;
            let group = self.body_group(braces)?;
            body = Some(group.open.offset + 1..group.close.offset);
            prologue.braces = Some(group);
        }
        prologue.out_of_scope = self.out_of_scope.take();
        let kind = GlobalKind::Function(self.module.functions.len());
        let function = Function {
            name,
            line,
            convention,
            result,
            result_attributes,
            parameters,
            variadic,
            attributes,
            work_group_size,
            subprogram,
            body,
            prologue,
        };
        let global = Global {
            name,
            address_space,
            kind,
            is_exported: false,
            is_dso_local: false,
            align: None,
            absolute: None,
        };
        Ok((global, function))
    }

    fn parameters(&mut self, prologue: &mut Prologue<'a>) -> Result<(&'a [Parameter<'a>], bool)> {
        let (mut parameters, mut names) = (Vec::new(), Vec::new());
        let variadic = self.parameter_list(|parser| {
            let ty = parser.value_type()?;
            let attributes = parser.value_attributes(Before::Anything)?;
            parameters.push(Parameter { ty, attributes: parser.fit_attributes(attributes, ty)? });
            let offset = parser.token.start;
            names.push((parser.at(Kind::Local).then(|| parser.name(Kind::Local)).transpose()?, offset));
            Ok(())
        })?;
        prologue.parameters = self.arena.alloc_slice_copy(&names);
        Ok((self.arena.alloc_slice_copy(&parameters), variadic))
    }

    /// Reads a function's metadata attachments, and returns its required work-group size and its subprogram.
    fn function_attachments(&mut self) -> Result<(Option<[u32; 3]>, Option<DebugNode>)> {
        let (mut size, mut subprogram) = (None, None);
        while self.at(Kind::Metadata) {
            let operand = self.token.end;
            match self.attachment()? {
                ("!reqd_work_group_size", node) => size = node.triple,
                ("!dbg", _) => subprogram = DebugNode::at(operand),
                _ => {}
            }
        }
        Ok((size, subprogram))
    }

    fn body_group(&mut self, known: Option<Group>) -> Result<Group> {
        match known {
            Some(group) if group.open.offset == self.token.start => {
                self.token.resume_after(group);
                Ok(group)
            }
            _ if self.at(Kind::OpenBrace) => skip_group(self.module.text, &mut self.token),
            _ => Err(self.unexpected("`{`")),
        }
    }

    /// `addrspace(N)`, if it is next.
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if self.eat_word("addrspace") { self.address_space_number().map(Some) } else { Ok(None) }
    }

    fn address_space_number(&mut self) -> Result<u32> {
        self.parenthesized(|parser| {
            let layout = &parser.module.layout;
            let space = match parser.token.bytes() {
                b"\"A\"" => layout.alloca_space,
                b"\"G\"" => layout.global_space,
                b"\"P\"" => layout.program_space,
                [b'"', name @ .., b'"'] => {
                    let name = String::from_utf8_lossy(name);
                    *layout.named_spaces.get(&*name).ok_or_else(|| {
                        let message = format!("the data layout names no address space \"{name}\"");
                        parser.error(parser.token.start, message)
                    })?
                }
                _ => return parser.unsigned(),
            };
            parser.token.advance();
            Ok(space)
        })
    }

    /// The type of a pointer to code, in the address space that is next if one is.
    pub(super) fn code_pointer(&mut self) -> Result<Type<'a>> {
        Ok(Type::pointer(self.address_space()?.unwrap_or(self.module.layout.program_space)))
    }
}
