//! The grammar of types.

use smallvec::SmallVec;

use super::entities::NamedType;
use super::lexer::{Kind, TextPosition};
use super::parser::{Name, Parser};
use crate::Result;
use crate::support::limits::{ALIAS_PARTS, INTEGER_BITS, NESTING, VECTOR_BITS, VECTOR_LANES};
use crate::syntax::ir::{Dialect, Float, Scalar, Struct, Type};

/// The parameters of a function type.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    pub parameters: &'a [Type<'a>],
    pub variadic: bool,
}

/// The width of a byte type, such as `b32`.
pub fn byte_width(word: &[u8]) -> Option<u32> {
    let digits = str::from_utf8(word.strip_prefix(b"b")?).ok()?;
    digits.parse().ok().filter(|bits| (1..=INTEGER_BITS).contains(bits))
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn ty(&mut self) -> Result<Type<'a>> {
        let (ty, signature) = self.type_or_signature()?;
        Ok(if signature.is_some() { Type::Unsized } else { ty })
    }

    /// The type of a value: any but `void`.
    pub(super) fn value_type(&mut self) -> Result<Type<'a>> {
        let mut ty = Type::Void;
        self.fill_type(&mut ty).map(|()| ty)
    }

    /// Reads the type of a value into its final place.
    pub(super) fn fill_type(&mut self, ty: &mut Type<'a>) -> Result<()> {
        let offset = self.token.start;
        *ty = self.ty()?;
        if matches!(ty, Type::Void) {
            Err(self.error(offset, "only a function's result can be `void`"))
        } else {
            Ok(())
        }
    }

    /// A type that an aggregate or a global can hold.
    pub(super) fn member_type(&mut self) -> Result<Type<'a>> {
        let offset = self.token.start;
        match self.value_type()? {
            Type::Unsized => Err(self.error(offset, "this type has no size")),
            ty => Ok(ty),
        }
    }

    pub(super) fn sized_type(&mut self) -> Result<Type<'a>> {
        let offset = self.token.start;
        Some(self.ty()?).filter(|ty| ty.is_sized()).ok_or_else(|| self.error(offset, "this type has no size"))
    }

    /// A type; for a function type, its result and its parameters.
    #[inline(always)]
    pub(super) fn type_or_signature(&mut self) -> Result<(Type<'a>, Option<Signature<'a>>)> {
        let awaited = self.awaited_types.len();
        let ty = self.base_type()?;
        if self.at(Kind::Star) || self.at(Kind::OpenParen) || self.word() == b"addrspace" {
            return self.type_suffixes(ty, awaited);
        }
        Ok((ty, None))
    }

    /// The type in a call, which may also be the name of a function type.
    pub(super) fn callee_type(&mut self) -> Result<(Type<'a>, Option<Signature<'a>>)> {
        let named =
            self.at(Kind::Local).then(|| self.module.symbols.types.get(&Name::of(&self.token, self.arena)));
        Ok(match (self.type_or_signature()?, named) {
            ((Type::Unsized, None), Some(Some(&NamedType::Function(result, signature)))) => {
                (result, Some(signature))
            }
            (written, _) => written,
        })
    }

    fn type_suffixes(
        &mut self,
        mut ty: Type<'a>,
        awaited: usize,
    ) -> Result<(Type<'a>, Option<Signature<'a>>)> {
        let mut signature = None;
        loop {
            if self.at(Kind::OpenParen) && signature.is_none() {
                signature = Some(self.nested(Self::signature)?);
            } else if self.at(Kind::Star) || self.word() == b"addrspace" {
                let space = self.address_space()?.unwrap_or(0);
                if self.at(Kind::Star) && self.module.dialect == Dialect::OpaquePointers {
                    let message = "`*` makes a typed pointer, and only `ptr` is read here";
                    return Err(self.error(self.token.start, message));
                }
                self.expect(Kind::Star)?;
                // A pointer does not need its pointee's definition, so a struct may point to itself.
                self.awaited_types.truncate(awaited);
                (ty, signature) = (Type::pointer(space), None);
            } else {
                return Ok((ty, signature));
            }
        }
    }

    fn signature(&mut self) -> Result<Signature<'a>> {
        let mut parameters = SmallVec::<[Type; 8]>::new();
        let variadic = self.parameter_list(|parser| parser.value_type().map(|ty| parameters.push(ty)))?;
        Ok(Signature { parameters: self.arena.alloc_slice_copy(&parameters), variadic })
    }

    #[inline(always)]
    fn base_type(&mut self) -> Result<Type<'a>> {
        if let Some((spelling, ty)) = self.latest_struct
            && self.at(Kind::OpenBrace)
            && self.module.text.as_bytes()[self.token.start..].starts_with(spelling.as_bytes())
        {
            self.token
                .resume_at(TextPosition { offset: self.token.start + spelling.len(), line: self.token.line });
            return Ok(ty);
        }
        self.new_type()
    }

    fn new_type(&mut self) -> Result<Type<'a>> {
        match self.scalar()? {
            Some(scalar) => Ok(Type::Scalar(scalar)),
            None => self.nested(Self::compound_type),
        }
    }

    /// A scalar type, if one is next.
    #[inline(always)]
    fn scalar(&mut self) -> Result<Option<Scalar>> {
        let scalar = match self.word() {
            _ if self.at(Kind::IntegerType) => Scalar::Int(self.integer_width()?),
            b"float" => Scalar::Float(Float::Single),
            b"double" => Scalar::Float(Float::Double),
            b"half" => Scalar::Float(Float::Half),
            b"bfloat" => Scalar::Float(Float::BFloat),
            b"fp128" => Scalar::Float(Float::Fp128),
            b"x86_fp80" => Scalar::Float(Float::X86Fp80),
            b"ppc_fp128" => Scalar::Float(Float::PpcFp128),
            b"ptr" => {
                self.token.advance();
                return Ok(Some(Scalar::Ptr(self.address_space()?.unwrap_or(0))));
            }
            word if let Some(bits) = byte_width(word) => Scalar::Int(bits),
            _ => return Ok(None),
        };
        self.token.advance();
        Ok(Some(scalar))
    }

    fn integer_width(&self) -> Result<u32> {
        match u32::try_from(self.token.number) {
            Ok(bits @ 1..=INTEGER_BITS) if self.token.end - self.token.start < 20 => Ok(bits),
            _ => {
                Err(self
                    .unexpected(format_args!("an integer type within the limit of 1 to {INTEGER_BITS} bits")))
            }
        }
    }

    fn compound_type(&mut self) -> Result<Type<'a>> {
        let offset = self.token.start;
        let ty = if self.eat(Kind::Less) {
            if !self.at(Kind::OpenBrace) {
                return self.vector_type(offset);
            }
            self.struct_type(None, true)?
        } else if self.at(Kind::OpenBrace) {
            let ty = self.struct_type(None, false)?;
            let spelling = self.module.text[offset..self.token.start].trim_end();
            // A line break has to be counted, and a named member may not be defined yet.
            if ty.depth() == 1 && !spelling.contains(['\n', '%', ';', '/']) {
                self.latest_struct = Some((spelling, ty));
            }
            ty
        } else if self.eat(Kind::OpenBracket) {
            let len = self.unsigned()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(Kind::CloseBracket)?;
            Type::Array(self.arena.alloc(self.module.layout.array(len, element)))
        } else if self.at(Kind::Local) {
            self.named_type()?
        } else if self.eat_word("void") {
            Type::Void
        } else if self.eat_any(&["metadata", "label", "token", "x86_amx"]) {
            Type::Unsized
        } else if self.eat_word("target") {
            self.target_type()?
        } else {
            return Err(self.unexpected("a type"));
        };
        self.within_depth(ty, offset)
    }

    fn within_depth(&self, ty: Type<'a>, offset: usize) -> Result<Type<'a>> {
        if ty.depth() > NESTING { Err(self.too_deep(offset)) } else { Ok(ty) }
    }

    /// A vector type, from the token after its `<`.
    fn vector_type(&mut self, offset: usize) -> Result<Type<'a>> {
        if self.eat_word("vscale") {
            self.out_of_scope.get_or_insert((self.token.line, "a scalable vector"));
            self.expect_word("x")?;
        }
        let lanes: u64 = self.unsigned()?;
        self.expect_word("x")?;
        let Type::Scalar(element) = self.ty()? else {
            return Err(self.error(offset, "a vector holds integers, floats or pointers"));
        };
        self.expect(Kind::Greater)?;
        let Ok(lanes @ 1..=VECTOR_LANES) = u32::try_from(lanes) else {
            let message = format!("a vector of {lanes} elements is outside the limit of 1 to {VECTOR_LANES}");
            return Err(self.error(offset, message));
        };
        let ty = Type::Vector(lanes, element);
        if self.module.layout.bits(ty) > u64::from(VECTOR_BITS) {
            let message = format!("`{ty}` is past the limit of {VECTOR_BITS} bits in a vector");
            return Err(self.error(offset, message));
        }
        Ok(ty)
    }

    /// A struct type, from its `{`.
    fn struct_type(&mut self, name: Option<&'a str>, packed: bool) -> Result<Type<'a>> {
        let mut fields = Vec::new();
        self.expect(Kind::OpenBrace)?;
        self.list(Kind::CloseBrace, |parser| parser.member_type().map(|field| fields.push(field)))?;
        if packed {
            self.expect(Kind::Greater)?;
        }
        let fields = self.arena.alloc_slice_copy(&fields);
        Ok(Type::Struct(self.arena.alloc(self.module.layout.structure(name, packed, fields, self.arena))))
    }

    fn named_type(&mut self) -> Result<Type<'a>> {
        let offset = self.token.start;
        let name = self.name(Kind::Local)?;
        match self.module.symbols.types.get(&name) {
            Some(NamedType::Known(ty)) => Ok(*ty),
            Some(NamedType::Function(..)) => Ok(Type::Unsized),
            Some(_) => {
                // Any type will do: the definition that asks will be read again.
                self.awaited_types.push(name);
                Ok(Type::int(8))
            }
            None => Err(self.error(offset, format!("the type `%{name}` is not defined"))),
        }
    }

    /// A target extension type, from the token after the word `target`.
    fn target_type(&mut self) -> Result<Type<'a>> {
        self.expect(Kind::OpenParen)?;
        let mut spelling = format!("target({}", self.token.text());
        let layout = match self.string()? {
            "amdgcn.named.barrier" => Type::Vector(4, Scalar::Int(32)),
            _ => Type::pointer(0),
        };
        while self.eat(Kind::Comma) {
            let start = self.token.start;
            if !self.eat(Kind::Integer) {
                self.ty()?;
            }
            spelling.push(',');
            let words = self.module.text[start..self.token.start].split_whitespace();
            words.for_each(|word| spelling.extend([" ", word]));
        }
        self.expect(Kind::CloseParen)?;
        let name = self.arena.alloc_str(&(spelling + ")"));
        let record = self.module.layout.structure(Some(name), false, self.arena.alloc([layout]), self.arena);
        Ok(Type::Struct(self.arena.alloc(Struct { is_target: true, ..record })))
    }

    /// `%name = type ...`.
    pub(super) fn type_definition(&mut self) -> Result<NamedType<'a>> {
        let offset = self.token.start;
        let name = Some(self.name(Kind::Local)?.text);
        self.expect(Kind::Equals)?;
        self.expect_word("type")?;
        if self.eat_word("opaque") {
            let mut record = self.module.layout.structure(name, false, &[], self.arena);
            record.shape.sized = false;
            return Ok(NamedType::Known(Type::Struct(self.arena.alloc(record))));
        }
        let start = self.token.clone();
        let packed = self.eat(Kind::Less);
        if self.at(Kind::OpenBrace) {
            let ty = self.struct_type(name, packed)?;
            return self.within_depth(ty, offset).map(NamedType::Known);
        }
        self.token = start;
        match self.type_or_signature()? {
            (ty, _) if ty.parts() > ALIAS_PARTS => Err(self
                .error(offset, format!("this alias stands for more than the limit of {ALIAS_PARTS} types"))),
            (result, Some(signature)) => Ok(NamedType::Function(result, signature)),
            (ty, None) => Ok(NamedType::Known(ty)),
        }
    }
}
