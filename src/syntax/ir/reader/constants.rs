//! The grammar of constants.

use super::entities::check_address_space;
use super::lexer::Kind;
use super::numbers;
use super::opcodes::{Syntax, classify};
use super::parser::{GlobalUse, Parser, unescape};
use super::typing;
use crate::syntax::ir::{Constant, Detail, Float, Instruction, Opcode, Operand, Scalar, Type, Value};
use crate::{Error, Result};

impl<'a> Parser<'_, 'a> {
    pub(super) fn typed_constant(&mut self) -> Result<Operand<'a>> {
        let ty = self.value_type()?;
        Ok(Operand { ty, value: Value::Constant(self.constant(ty)?) })
    }

    pub(super) fn constant(&mut self, ty: Type<'a>) -> Result<Constant<'a>> {
        let constant = match (self.token.kind, ty) {
            (Kind::Integer, Type::Scalar(Scalar::Int(bits @ ..=64))) => {
                Constant::Bits(self.token.number & u64::MAX >> (64 - bits))
            }
            (Kind::Integer, Type::Scalar(Scalar::Int(bits))) => self.long_integer(bits)?,
            (Kind::Float, Type::Scalar(Scalar::Float(format))) => self.float(format)?,
            (Kind::Global, Type::Scalar(Scalar::Ptr(space))) => return self.global(space),
            (Kind::Word, _) => match (self.token.bytes(), ty) {
                (b"poison", _) => Constant::Poison,
                (b"undef", _) => Constant::Undef,
                (b"zeroinitializer", _)
                | (b"null", Type::Scalar(Scalar::Ptr(_)))
                | (b"none", Type::Unsized) => Constant::Zero,
                (b"true", Type::Scalar(Scalar::Int(1))) => Constant::Bits(1),
                (b"false", Type::Scalar(Scalar::Int(1))) => Constant::Bits(0),
                ([b'u' | b's', b'0', b'x', ..], Type::Scalar(Scalar::Int(bits))) => {
                    self.long_integer(bits)?
                }
                ([b'f', b'0', b'x', ..], Type::Scalar(Scalar::Float(format))) => self.float(format)?,
                _ => return self.nested(|parser| parser.compound_constant(ty)),
            },
            _ => return self.nested(|parser| parser.aggregate(ty)),
        };
        self.token.advance();
        Ok(constant)
    }

    fn not_a_value(&self, ty: Type) -> Error {
        self.unexpected(format_args!("a value of type `{ty}`"))
    }

    fn long_integer(&self, bits: u32) -> Result<Constant<'a>> {
        match numbers::integer(self.token.text(), bits).as_deref() {
            Some(&[word]) => Ok(Constant::Bits(word)),
            Some(words) => Ok(Constant::WideBits(self.arena.alloc_slice_copy(words))),
            None => Err(self.not_a_value(Type::int(bits))),
        }
    }

    fn float(&self, format: Float) -> Result<Constant<'a>> {
        match numbers::float(self.token.text(), format) {
            Some(bits) if format.bits() <= 64 => Ok(Constant::Bits(bits as u64)),
            Some(bits) => Ok(Constant::WideBits(self.arena.alloc([bits as u64, (bits >> 64) as u64]))),
            None => Err(self.unexpected(format_args!("a number that `{}` holds", Scalar::Float(format)))),
        }
    }

    fn global(&mut self, space: u32) -> Result<Constant<'a>> {
        let offset = self.token.start;
        let name = self.name(Kind::Global)?;
        let Some(&id) = self.module.symbols.globals.get(&name) else {
            if name.text.starts_with("llvm.") && space == self.module.layout.program_space {
                return Ok(Constant::Intrinsic(name.text));
            }
            return Err(self.error(offset, format!("`@{name}` is not defined")));
        };
        let used = GlobalUse { id, space, offset };
        if (id.0 as usize) < self.module.globals.len() {
            check_address_space(self.module, used)?;
        } else {
            self.early_uses.push(used);
        }
        Ok(Constant::Global(id))
    }

    /// A constant of several tokens that starts with a word, such as `splat (i32 1)`.
    fn compound_constant(&mut self, ty: Type<'a>) -> Result<Constant<'a>> {
        let offset = self.token.start;
        match (self.word(), ty) {
            (b"splat", Type::Vector(_, element)) => {
                self.token.advance();
                let lane = self.parenthesized(Self::typed_constant)?;
                typing::same(lane.ty, Type::Scalar(element)).map_err(|why| self.error(offset, why))?;
                Ok(Constant::Splat(self.arena.alloc(lane)))
            }
            (b"c", Type::Array(array)) if array.element == Type::int(8) => {
                self.token.advance();
                let quoted = self.token.text();
                self.expect(Kind::String)?;
                // Bytes that are not UTF-8 were replaced when the file was read, so they are not known.
                if quoted.contains(char::REPLACEMENT_CHARACTER) {
                    return Ok(Constant::Other);
                }
                let bytes = unescape(&quoted[1..quoted.len() - 1]);
                if bytes.len() as u64 != array.len {
                    let message = format!("a string of {} bytes is not a `{ty}`", bytes.len());
                    return Err(self.error(offset, message));
                }
                let values = bytes.into_iter().map(|byte| Value::Constant(Constant::Bits(byte.into())));
                let elements = values.map(|value| Operand { ty: array.element, value });
                Ok(Constant::Aggregate(self.arena.alloc_slice_fill_iter(elements)))
            }
            (b"blockaddress" | b"ptrauth", Type::Scalar(Scalar::Ptr(_))) => {
                self.token.advance();
                self.skip(Kind::OpenParen).map(|_| Constant::Other)
            }
            (b"dso_local_equivalent" | b"no_cfi", Type::Scalar(Scalar::Ptr(space))) => {
                self.token.advance();
                self.global(space)
            }
            (word, _) if expression_syntax(word).is_some() => {
                let expression = self.expression()?;
                typing::same(expression.ty, ty).map_err(|why| self.error(offset, why))?;
                Ok(Constant::Expression(expression))
            }
            _ => Err(self.not_a_value(ty)),
        }
    }

    fn aggregate(&mut self, ty: Type<'a>) -> Result<Constant<'a>> {
        let offset = self.token.start;
        let (len, close) = match (self.token.kind, ty) {
            (Kind::Less, Type::Vector(lanes, _)) => (u64::from(lanes), Kind::Greater),
            (Kind::OpenBracket, Type::Array(array)) => (array.len, Kind::CloseBracket),
            (Kind::Less | Kind::OpenBrace, Type::Struct(record)) if record.packed == self.at(Kind::Less) => {
                (record.fields.len() as u64, Kind::CloseBrace)
            }
            _ => return Err(self.not_a_value(ty)),
        };
        let packed = close == Kind::CloseBrace && self.eat(Kind::Less);
        self.expect(if packed { Kind::OpenBrace } else { self.token.kind })?;
        let mut elements = Vec::with_capacity(len.min(64) as usize);
        self.list(close, |parser| {
            let offset = parser.token.start;
            let element = parser.typed_constant()?;
            if let Some(wanted) = ty.member(elements.len() as u64) {
                typing::same(element.ty, wanted).map_err(|why| parser.error(offset, why))?;
            }
            elements.push(element);
            Ok(())
        })?;
        if packed {
            self.expect(Kind::Greater)?;
        }
        if elements.len() as u64 != len || (len > 0 && ty.member(0).is_none()) {
            let message = format!("`{ty}` has {len} elements, but this constant has {}", elements.len());
            return Err(self.error(offset, message));
        }
        Ok(Constant::Aggregate(self.arena.alloc_slice_copy(&elements)))
    }

    pub(super) fn expression(&mut self) -> Result<&'a Instruction<'a>> {
        let (offset, line) = (self.token.start, self.token.line);
        let (opcode, syntax) = expression_syntax(self.word()).ok_or_else(|| self.unexpected("a constant"))?;
        self.token.advance();
        let flags = self.flags(opcode)?;
        if self.eat_word("inrange") {
            self.skip(Kind::OpenParen)?;
        }
        self.expect(Kind::OpenParen)?;
        let mut detail = Detail::None;
        if opcode == Opcode::GetElementPtr {
            detail = Detail::Source(self.ty()?);
            self.expect(Kind::Comma)?;
        }
        let mut operands = vec![self.typed_constant()?];
        while self.eat(Kind::Comma) {
            operands.push(self.typed_constant()?);
        }
        let ty = match (syntax, detail, &operands[..]) {
            (_, Detail::Source(source), _) => typing::element_pointer(source, &operands),
            (Syntax::Cast, _, [value]) => {
                self.expect_word("to")?;
                typing::cast(opcode, value.ty, self.value_type()?, &self.module.layout)
            }
            (Syntax::Binary, _, [left, right]) => {
                typing::same(right.ty, left.ty).and_then(|()| typing::arithmetic(opcode, left.ty))
            }
            (Syntax::Operands(_), ..) => typing::of_operands(opcode, &operands),
            _ => Err("this is not a constant expression".to_owned()),
        };
        let ty = ty.map_err(|why| self.error(offset, why))?;
        self.expect(Kind::CloseParen)?;
        let operands = self.arena.alloc_slice_copy(&operands);
        let expression =
            Instruction { opcode, flags, line, location: None, end: 0, name: "", ty, operands, detail };
        Ok(self.arena.alloc(expression))
    }
}

fn expression_syntax(word: &[u8]) -> Option<(Opcode, Syntax)> {
    classify(word)
        .filter(|&(opcode, syntax)| opcode == Opcode::GetElementPtr || !matches!(syntax, Syntax::Special))
}
