//! IR types as DAG types. An aggregate becomes its leaves: the scalars and vectors inside it.

use crate::dag::{Kind, Type};
use crate::syntax::ir::{self, DataLayout, Float, Scalar};

/// A scalar or a vector, and its byte offset in the value that it is part of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub ty: Type,
    pub offset: u64,
}

/// The DAG type of a scalar or a vector.
#[inline]
pub(crate) fn value_type(layout: &DataLayout, ty: ir::Type) -> Option<Type> {
    let element = match ty.scalar()? {
        Scalar::Int(bits) => Type::int(bits),
        Scalar::Float(Float::BFloat) => Type::scalar(Kind::BFloat, 16),
        Scalar::Float(float) => Type::scalar(Kind::Float, float.bits()),
        pointer @ Scalar::Ptr(_) => Type::int(layout.scalar_bits(pointer)),
    };
    Some(if let ir::Type::Vector(lanes, _) = ty { element.vector(lanes) } else { element })
}

pub(crate) fn leaf_count(ty: ir::Type) -> u64 {
    match ty {
        ir::Type::Void | ir::Type::Unsized => 0,
        ir::Type::Scalar(_) | ir::Type::Vector(..) => 1,
        ir::Type::Array(array) => array.extent.leaves,
        ir::Type::Struct(record) => record.extent.leaves,
    }
}

pub(crate) fn leaves(layout: &DataLayout, ty: ir::Type) -> smallvec::SmallVec<[Leaf; 2]> {
    if let Some(ty) = value_type(layout, ty) {
        return smallvec::smallvec![Leaf { ty, offset: 0 }];
    }
    let mut found = smallvec::SmallVec::with_capacity(leaf_count(ty) as usize);
    visit_leaves(layout, ty, 0, &mut |leaf| found.push(leaf));
    found
}

pub(crate) fn visit_leaves(layout: &DataLayout, ty: ir::Type, offset: u64, visit: &mut impl FnMut(Leaf)) {
    match ty {
        _ if leaf_count(ty) == 0 => {}
        ir::Type::Array(array) => {
            let stride = layout.extent(array.element).size;
            (0..array.len)
                .for_each(|index| visit_leaves(layout, array.element, offset + index * stride, visit));
        }
        ir::Type::Struct(record) => {
            let fields = record.fields.iter().zip(record.offsets);
            fields.for_each(|(&field, start)| visit_leaves(layout, field, offset + start, visit));
        }
        _ => value_type(layout, ty).into_iter().for_each(|ty| visit(Leaf { ty, offset })),
    }
}

/// How many leaves of an aggregate come before the member at `path`.
pub(crate) fn leaves_before(mut ty: ir::Type, path: &[u32]) -> usize {
    let mut count = 0;
    for &index in path {
        match ty {
            ir::Type::Array(array) => {
                count += u64::from(index) * leaf_count(array.element);
                ty = array.element;
            }
            ir::Type::Struct(record) => {
                count += record.fields[..index as usize].iter().map(|&field| leaf_count(field)).sum::<u64>();
                ty = record.fields[index as usize];
            }
            _ => break,
        }
    }
    count as usize
}
