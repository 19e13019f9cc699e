//! Calling conventions, and the attributes of values and functions.

use smallvec::SmallVec;

use super::keywords::Before;
use super::lexer::Kind;
use super::parser::Parser;
use super::typing;
use crate::Result;
use crate::syntax::ir::{Convention, Passing, Scalar, Type, ValueAttributes};

/// A key and its value.
pub type Attribute<'a> = (&'a str, &'a str);

/// A value's attributes, before they are checked against its type.
pub struct Unfitted<'a> {
    attributes: ValueAttributes<'a>,
    range_type: Option<Type<'a>>,
    offset: usize,
}

/// Keeps one entry for each key: the last.
pub fn merge(mut attributes: Vec<Attribute>) -> Vec<Attribute> {
    attributes.reverse();
    attributes.sort_by_key(|&(key, _)| key);
    attributes.dedup_by_key(|&mut (key, _)| key);
    attributes
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn convention(&mut self) -> Result<Convention> {
        let convention = match self.word() {
            b"ccc" | b"fastcc" | b"coldcc" => Convention::C,
            b"amdgpu_kernel" | b"spir_kernel" => Convention::Kernel,
            b"amdgpu_vs" | b"amdgpu_gs" | b"amdgpu_ps" | b"amdgpu_cs" | b"amdgpu_hs" | b"amdgpu_es"
            | b"amdgpu_ls" => Convention::Shader,
            b"amdgpu_gfx" => Convention::Gfx,
            b"amdgpu_gfx_whole_wave" => Convention::WholeWave,
            b"amdgpu_cs_chain" | b"amdgpu_cs_chain_preserve" => Convention::Chain,
            b"cc" => {
                self.token.advance();
                return self.unsigned().map(numbered_convention);
            }
            [b'c', b'c', b'0'..=b'9', ..] => {
                self.token.text()[2..].parse().map_or(Convention::Other, numbered_convention)
            }
            b"spir_func" | b"ptx_kernel" | b"ptx_device" | [.., b'c', b'c'] => Convention::Other,
            word if word.starts_with(b"aarch64_") => Convention::Other,
            _ => return Ok(Convention::C),
        };
        self.token.advance();
        self.skip_arguments()?;
        Ok(convention)
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<u64> {
        let offset = self.token.start;
        let align: u64 =
            if self.at(Kind::OpenParen) { self.parenthesized(Self::unsigned)? } else { self.unsigned()? };
        if !align.is_power_of_two() || align > 1 << 32 {
            return Err(self.error(offset, format!("the alignment {align} is not a power of two up to 2^32")));
        }
        Ok(align)
    }

    pub(super) fn value_attributes(&mut self, before: Before) -> Result<Unfitted<'a>> {
        let mut found =
            Unfitted { attributes: ValueAttributes::NONE, range_type: None, offset: self.token.start };
        while (self.at(Kind::Word) || self.at(Kind::String)) && self.value_attribute(&mut found, before)? {}
        Ok(found)
    }

    /// Reads an attribute, if one is next.
    fn value_attribute(&mut self, found: &mut Unfitted<'a>, before: Before) -> Result<bool> {
        let attributes = &mut found.attributes;
        match self.word() {
            b"noundef" => attributes.noundef = true,
            b"zeroext" => attributes.zeroext = true,
            b"signext" => attributes.signext = true,
            b"inreg" => attributes.inreg = true,
            b"nonnull" => attributes.nonnull = true,
            b"noalias" => attributes.noalias = true,
            b"align" => {
                self.token.advance();
                attributes.align = Some(self.alignment()?);
                return Ok(true);
            }
            b"dereferenceable" => {
                self.token.advance();
                attributes.dereferenceable =
                    self.parenthesized(Self::unsigned::<u64>)?.try_into().unwrap_or(u32::MAX);
                return Ok(true);
            }
            b"sret" => return self.pointee(Passing::Sret, attributes),
            b"byval" => return self.pointee(Passing::ByVal, attributes),
            b"byref" => return self.pointee(Passing::ByRef, attributes),
            b"range" => {
                self.token.advance();
                return self.parenthesized(|parser| parser.range_attribute(found)).map(|()| true);
            }
            b"" => return self.string_attribute().map(|_| true),
            word if is_other_value_attribute(word) => {}
            _ => return self.skip_new_keyword(before),
        }
        self.token.advance();
        self.skip_arguments()?;
        Ok(true)
    }

    fn pointee(&mut self, passing: Passing, attributes: &mut ValueAttributes<'a>) -> Result<bool> {
        self.token.advance();
        let ty = self.parenthesized(Self::member_type)?;
        attributes.pointee = Some(self.arena.alloc((passing, ty)));
        Ok(true)
    }

    fn range_attribute(&mut self, found: &mut Unfitted<'a>) -> Result<()> {
        let ty = self.value_type()?;
        let Type::Scalar(Scalar::Int(bits)) = ty else {
            return Err(self.error(found.offset, typing::mismatch("a range of integers", ty)));
        };
        let start = self.constant(ty)?;
        self.expect(Kind::Comma)?;
        let end = self.constant(ty)?;
        found.range_type = Some(ty);
        found.attributes.range = self.hull(bits, &[start, end]);
        Ok(())
    }

    pub(super) fn fit_attributes(&self, found: Unfitted<'a>, ty: Type<'a>) -> Result<ValueAttributes<'a>> {
        if let Some(range_type) = found.range_type
            && range_type.scalar() != ty.scalar()
        {
            return Err(self.error(found.offset, format!("a range of `{range_type}` does not fit `{ty}`")));
        }
        if found.attributes.pointee.is_some() && !matches!(ty, Type::Scalar(Scalar::Ptr(_))) {
            let message = format!("`sret`, `byval` and `byref` need a pointer, not `{ty}`");
            return Err(self.error(found.offset, message));
        }
        Ok(found.attributes)
    }

    fn string_attribute(&mut self) -> Result<Attribute<'a>> {
        Ok((self.string()?, if self.eat(Kind::Equals) { self.string()? } else { "" }))
    }

    /// The attributes after a parameter or argument list, with those of the groups it names.
    pub(super) fn function_attributes(&mut self) -> Result<&'a [Attribute<'a>]> {
        if self.at(Kind::Local) { Ok(&[]) } else { self.attribute_list() }
    }

    fn attribute_list(&mut self) -> Result<&'a [Attribute<'a>]> {
        let mut inline = Vec::new();
        let mut groups = SmallVec::<[&[Attribute]; 2]>::new();
        loop {
            match self.token.kind {
                Kind::Hash if self.token.bytes()[1].is_ascii_digit() => {
                    groups.extend(self.module.symbols.attribute_groups.get(&self.token.number).copied());
                    self.token.advance();
                }
                Kind::String => inline.push(self.string_attribute()?),
                Kind::Word if self.word() == b"align" => {
                    self.token.advance();
                    self.alignment()?;
                }
                Kind::Word if is_function_attribute(self.word()) => inline.push(self.word_attribute()?),
                _ => {
                    if !self.skip_new_keyword(Before::Anything)? {
                        break;
                    }
                }
            }
        }
        Ok(match groups[..] {
            [] if inline.is_empty() => &[],
            [group] if inline.is_empty() => group,
            // Groups come last because they win.
            _ => self.arena.alloc_slice_copy(&[inline, groups.concat()].concat()),
        })
    }

    fn word_attribute(&mut self) -> Result<Attribute<'a>> {
        let key = self.token.text();
        self.token.advance();
        if !self.eat(Kind::Equals) {
            return Ok((key, self.skip_arguments()?));
        }
        let value = self.token.text();
        self.expect(Kind::Integer)?;
        Ok((key, value))
    }

    /// `attributes #N = { ... }`. Any word will do here, so that a newer LLVM's files are read.
    pub(super) fn attribute_group(&mut self) -> Result<(u64, Vec<Attribute<'a>>)> {
        self.expect_word("attributes")?;
        let number = self.token.number;
        self.expect(Kind::Hash)?;
        self.expect(Kind::Equals)?;
        self.expect(Kind::OpenBrace)?;
        let mut attributes = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            attributes.push(match self.token.kind {
                Kind::Word => self.word_attribute()?,
                Kind::String => self.string_attribute()?,
                _ => return Err(self.unexpected("an attribute")),
            });
        }
        Ok((number, attributes))
    }
}

fn numbered_convention(number: u32) -> Convention {
    match number {
        0 | 8 | 9 => Convention::C,
        76 | 91 => Convention::Kernel,
        87..=90 | 93 | 95 | 96 => Convention::Shader,
        100 => Convention::Gfx,
        104 | 105 => Convention::Chain,
        124 => Convention::WholeWave,
        _ => Convention::Other,
    }
}

#[rustfmt::skip]
fn is_other_value_attribute(word: &[u8]) -> bool {
    matches!(word,
        b"alignstack" | b"allocalign" | b"allocptr" | b"captures" | b"dead_on_return" | b"dead_on_unwind"
        | b"dereferenceable_or_null" | b"elementtype" | b"immarg" | b"inalloca"
        | b"initializes" | b"nest" | b"nocapture" | b"noext" | b"nofpclass" | b"nofree" | b"preallocated"
        | b"readnone" | b"readonly" | b"returned" | b"swiftasync" | b"swifterror" | b"swiftself"
        | b"writable" | b"writeonly")
}

/// Whether a word is an attribute even at the start of a line, where most words begin something else.
#[rustfmt::skip]
fn is_function_attribute(word: &[u8]) -> bool {
    word.starts_with(b"sanitize_") || matches!(word,
        b"alignstack" | b"allockind" | b"allocsize" | b"alwaysinline" | b"argmemonly" | b"builtin" | b"cold"
        | b"convergent" | b"coro_elide_safe" | b"coro_only_destroy_when_complete"
        | b"disable_sanitizer_instrumentation" | b"fn_ret_thunk_extern" | b"hot" | b"hybrid_patchable"
        | b"inaccessiblemem_or_argmemonly" | b"inaccessiblememonly" | b"inlinehint" | b"jumptable"
        | b"memory" | b"minsize" | b"mustprogress" | b"naked" | b"nobuiltin" | b"nocallback" | b"nocf_check"
        | b"nocreateundeforpoison" | b"nodivergencesource" | b"noduplicate" | b"nofree" | b"noimplicitfloat"
        | b"noinline" | b"nomerge" | b"nonlazybind" | b"noprofile" | b"norecurse" | b"noredzone"
        | b"noreturn" | b"nosanitize_bounds" | b"nosanitize_coverage" | b"nosync" | b"nounwind"
        | b"null_pointer_is_valid" | b"optdebug" | b"optforfuzzing" | b"optnone" | b"optsize"
        | b"preallocated" | b"presplitcoroutine" | b"readnone" | b"readonly" | b"returns_twice"
        | b"safestack" | b"shadowcallstack" | b"skipprofile" | b"speculatable"
        | b"speculative_load_hardening" | b"ssp" | b"sspreq" | b"sspstrong" | b"strictfp" | b"uwtable"
        | b"vscale_range" | b"willreturn" | b"writeonly")
}
