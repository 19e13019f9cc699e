//! Many short lists in two allocations.

use std::ops::Index;

/// List `i` is `items[starts[i]..starts[i + 1]]`.
pub(crate) struct Lists<T = usize> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// `count` lists, from pairs of a list's number and an item. The items of a list keep their order.
    pub fn grouped(count: usize, pairs: impl DoubleEndedIterator<Item = (usize, T)> + Clone) -> Self {
        let (mut starts, mut total) = (vec![0; count + 1], 0);
        pairs.clone().for_each(|(list, _)| starts[list] += 1);
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each list is filled from its end, which leaves its start.
        let mut items = vec![T::default(); total as usize];
        pairs.rev().for_each(|(list, item)| {
            starts[list] -= 1;
            items[starts[list] as usize] = item;
        });
        Self { starts, items }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Each item, paired with the number of its list.
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (usize, T)> + Clone {
        (0..self.len()).flat_map(|list| self[list].iter().map(move |&item| (list, item)))
    }
}

impl<T, List: IntoIterator<Item = T>> FromIterator<List> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        starts.extend(lists.into_iter().map(|list| {
            items.extend(list);
            items.len() as u32
        }));
        Self { starts, items }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
