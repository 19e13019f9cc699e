//! Builds a module from its outline, one entity at a time.

use bumpalo::Bump;
use hashbrown::HashMap;

use super::attributes::Attribute;
use super::lexer::Kind;
use super::metadata::Numbers;
use super::outline::{Category, ENTITY, Entity, ir_start, outline};
use super::parser::{GlobalUse, Name, Parser};
use super::types::Signature;
use crate::syntax::ir::{DataLayout, Dialect, GlobalId, Module, Type};
use crate::{Error, Result};

/// What the names in a module stand for.
#[derive(Debug, Default)]
pub struct Symbols<'a> {
    /// Where the IR starts and ends in the text.
    pub start: usize,
    pub(super) end: usize,
    /// Where the first variable or function starts.
    pub(super) first_global: Option<usize>,
    pub(super) globals: HashMap<Name<'a>, GlobalId>,
    pub(super) types: HashMap<Name<'a>, NamedType<'a>>,
    pub(super) attribute_groups: HashMap<u64, &'a [Attribute<'a>]>,
    pub(super) metadata: HashMap<u64, Numbers<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum NamedType<'a> {
    /// Its definition has not been read yet, and is the entity with this index.
    Unread(usize),
    /// Its definition waits for those of its members.
    Waiting,
    Known(Type<'a>),
    /// A function type, with its result and its parameters.
    Function(Type<'a>, Signature<'a>),
}

pub fn module<'a>(dialect: Dialect, text: &'a str, arena: &'a Bump) -> Result<Module<'a>> {
    let start = ir_start(text);
    let (mut entities, end) = outline(text, start, arena)?;
    entities.sort_by_key(|entity| entity.category);
    let layout = match dialect {
        Dialect::Amdgcn => DataLayout::default(),
        Dialect::OpaquePointers => DataLayout::parse("").map_err(Error::new)?,
    };
    let first_global = entities.iter().find(|it| it.category == Category::Global).map(|it| it.start.offset);
    let symbols = Symbols { start, end, first_global, ..Symbols::default() };
    let (globals, functions) = Default::default();
    let module = Module {
        text,
        triple: None,
        layout,
        globals,
        functions,
        is_traced: false,
        masked_lines: Vec::new(),
        dialect,
        symbols,
    };
    let mut builder = Builder { module, arena, entities: &entities, early_uses: Vec::new() };
    builder.declare_names()?;
    for (index, entity) in entities.iter().enumerate() {
        match entity.category {
            Category::Directive => builder.directive(entity)?,
            Category::Type => builder.named_type(index)?,
            Category::Attributes => builder.attribute_group(entity)?,
            Category::Metadata => builder.metadata(entity)?,
            Category::Global => builder.global(entity)?,
            Category::UseListOrder => builder.read(entity, |parser| parser.use_list_order())?,
        }
    }
    let Builder { module, early_uses, .. } = builder;
    early_uses.into_iter().try_for_each(|used| check_address_space(&module, used))?;
    Ok(module)
}

struct Builder<'e, 'a> {
    module: Module<'a>,
    arena: &'a Bump,
    entities: &'e [Entity<'a>],
    early_uses: Vec<GlobalUse>,
}

impl<'a> Builder<'_, 'a> {
    fn declare_names(&mut self) -> Result<()> {
        let Symbols { globals, types, .. } = &mut self.module.symbols;
        for (index, entity) in self.entities.iter().enumerate() {
            let Some((name, offset)) = entity.name else { continue };
            let (sigil, repeated) = match entity.category {
                Category::Type => ('%', types.insert(name, NamedType::Unread(index)).is_some()),
                _ => ('@', globals.insert(name, GlobalId(globals.len() as u32)).is_some()),
            };
            if repeated {
                return Err(Error::at(self.module.text, offset, format!("`{sigil}{name}` is defined twice")));
            }
        }
        Ok(())
    }

    /// Parses an entity by a rule, which must take all of it.
    fn read<T>(&mut self, entity: &Entity, rule: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>) -> Result<T> {
        let mut parser = Parser::new(&self.module, self.arena, entity.start);
        let value = rule(&mut parser)?;
        if parser.token.start < entity.end {
            return Err(parser.unexpected(ENTITY));
        }
        if parser.token.start > entity.end {
            return Err(parser.error(entity.end, "the entity before this one is incomplete"));
        }
        if let Some((_, what)) = parser.out_of_scope {
            let message = format!("{what} outside a function is not supported");
            return Err(parser.error(entity.start.offset, message));
        }
        self.early_uses.append(&mut parser.early_uses);
        Ok(value)
    }

    fn directive(&mut self, entity: &Entity) -> Result<()> {
        match self.read(entity, |parser| parser.directive())? {
            Some(("triple", triple)) => self.module.triple = Some(triple),
            Some(("datalayout", layout)) => {
                if self.module.dialect != Dialect::Amdgcn {
                    self.module.layout = DataLayout::parse(layout).map_err(|part| {
                        let message = format!("`{part}` in the data layout is malformed");
                        Error::at(self.module.text, entity.start.offset, message)
                    })?;
                }
                self.module.layout.name_spaces(layout);
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads a type after the types that it holds. A definition is tried once to learn which those
    /// are and once more when they are known, so a long chain of names needs no recursion.
    fn named_type(&mut self, index: usize) -> Result<()> {
        let mut stack = vec![index];
        while let Some(&index) = stack.last() {
            let entity = &self.entities[index];
            let (name, offset) = entity.name.expect("a type definition starts with its name");
            if let NamedType::Known(_) | NamedType::Function(..) = self.module.symbols.types[&name] {
                stack.pop();
                continue;
            }
            let (ty, awaited) = self.read(entity, |parser| {
                Ok((parser.type_definition()?, std::mem::take(&mut parser.awaited_types)))
            })?;
            let types = &mut self.module.symbols.types;
            types.insert(name, if awaited.is_empty() { ty } else { NamedType::Waiting });
            for member in awaited {
                let NamedType::Unread(index) = types[&member] else {
                    let message = format!("the type `%{name}` contains itself");
                    return Err(Error::at(self.module.text, offset, message));
                };
                stack.push(index);
            }
        }
        Ok(())
    }

    fn attribute_group(&mut self, entity: &Entity) -> Result<()> {
        let (number, attributes) = self.read(entity, |parser| parser.attribute_group())?;
        let group = self.module.symbols.attribute_groups.entry(number).or_default();
        // LLVM merges groups that have the same number.
        *group = self.arena.alloc_slice_copy(&super::attributes::merge([*group, &attributes].concat()));
        Ok(())
    }

    fn metadata(&mut self, entity: &Entity) -> Result<()> {
        if let Some((number, node)) = self.read(entity, |parser| parser.metadata_definition())?
            && self.module.symbols.metadata.insert(number, node).is_some()
        {
            let message = format!("`!{number}` is defined twice");
            return Err(Error::at(self.module.text, entity.start.offset, message));
        }
        Ok(())
    }

    fn global(&mut self, entity: &Entity) -> Result<()> {
        let (global, function) = self.read(entity, |parser| match parser.at(Kind::Global) {
            true => Ok((parser.variable_or_alias()?, None)),
            false => parser.function(entity.braces).map(|(global, function)| (global, Some(function))),
        })?;
        self.module.globals.push(global);
        self.module.functions.extend(function);
        Ok(())
    }
}

pub fn check_address_space(module: &Module, used: GlobalUse) -> Result<()> {
    let global = &module.globals[used.id.0 as usize];
    if global.address_space == used.space {
        return Ok(());
    }
    let (defined, wanted) = (Type::pointer(global.address_space), Type::pointer(used.space));
    let message = format!("`@{}` has type `{defined}`, but is used as `{wanted}`", global.name);
    Err(Error::at(module.text, used.offset, message))
}

impl<'a> Parser<'_, 'a> {
    /// Returns the key and the value of a `target` directive.
    fn directive(&mut self) -> Result<Option<(&'a str, &'a str)>> {
        if self.eat(Kind::Comdat) {
            self.expect(Kind::Equals)?;
            self.expect_word("comdat")?;
            self.expect(Kind::Word)?;
        } else if self.eat(Kind::Summary) {
            self.expect(Kind::Equals)?;
            self.expect(Kind::Label)?;
            if !self.eat(Kind::Integer) {
                self.skip(Kind::OpenParen)?;
            }
        } else if self.eat_word("module") {
            self.expect_word("asm")?;
            self.string()?;
        } else {
            self.eat_word("target");
            let key = self.token.text();
            if !self.eat_any(&["triple", "datalayout", "source_filename"]) {
                return Err(self.unexpected("`triple` or `datalayout`"));
            }
            self.expect(Kind::Equals)?;
            return Ok(Some((key, self.string()?)));
        }
        Ok(None)
    }

    /// A `uselistorder` or `uselistorder_bb` directive, which means nothing here.
    pub(super) fn use_list_order(&mut self) -> Result<()> {
        if self.eat_word("uselistorder_bb") {
            self.expect(Kind::Global)?;
            self.expect(Kind::Comma)?;
            self.expect(Kind::Local)?;
        } else {
            self.expect_word("uselistorder")?;
            let ty = self.ty()?;
            if !self.eat(Kind::Local) {
                self.constant(ty)?;
            }
        }
        self.expect(Kind::Comma)?;
        self.skip(Kind::OpenBrace).map(drop)
    }
}
