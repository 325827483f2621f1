//! The operators that change keys and leave values alone. All but `slice` only relabel the codes.

use exl_model::Name;
use exl_model::limits::YEARS;
use exl_model::schema::{Dimension, Dims, Member};

use crate::cube::Found;
use crate::keys::{Axis, NONE};
use crate::{Cube, Error, Result, blocks};

pub fn slice(dims: &Dims, members: &[(Name, Member)], cube: &Cube) -> Result<Cube> {
    let mut sliced = cube.clone();
    for (dimension, member) in members {
        let codes = sliced.keys.column(dimension).onto(&Axis::single(member)).read_all(&sliced.keys);
        sliced = sliced.select(&blocks::rows_where(codes.len(), |row| codes[row] != NONE && sliced.has(row)));
    }
    let mut order = cube.keys.dimensions();
    order.retain(|dimension| dims.contains(dimension));
    let sliced = sliced.ordered_by(&order)?;
    Ok(sliced.with_keys(dims, sliced.keys.clone()))
}

pub fn extend(dims: &Dims, member: &Member, cube: &Cube) -> Cube {
    let mut axes = cube.keys.axes();
    axes.push((dims[dims.len() - 1].clone(), Axis::single(member)));
    axes.sort_by_key(|(dimension, _)| dimension.ty.frequency().is_some());
    cube.with_keys(dims, cube.keys.relabelled(axes))
}

pub fn rename(dims: &Dims, cube: &Cube) -> Cube {
    let renamed = |old: &Dimension| dims[cube.dims.position(&old.name).expect("a field is a dimension")].clone();
    let axes = cube.keys.axes().into_iter().map(|(dimension, axis)| (renamed(&dimension), axis));
    cube.with_keys(dims, cube.keys.relabelled(axes.collect()))
}

pub fn shift(dimension: &Name, steps: i64, cube: &Cube) -> Result<Cube> {
    let field = cube.keys.field(dimension);
    let frequency = field.dimension.ty.frequency();
    let allowed = frequency.map_or(i64::MIN..=i64::MAX, |frequency| frequency.ordinals());
    let moved = |number: &i64| number.checked_add(steps).filter(|moved| allowed.contains(moved));
    let with_axis = |cube: &Cube, numbers: Vec<i64>| {
        let axes = cube.keys.axes_with(dimension, &Axis::of_numbers(numbers));
        cube.with_keys(&cube.dims, cube.keys.relabelled(axes))
    };
    let numbers = field.axis.numbers();
    if let Some(numbers) = numbers.iter().map(moved).collect() {
        return Ok(with_axis(cube, numbers));
    }

    let codes = cube.keys.column(dimension).read_all(&cube.keys);
    let stuck = Found::among(codes.len(), |row| cube.has(row) && moved(&numbers[codes[row] as usize]).is_none());
    if stuck.count > 0 {
        let limit = match frequency {
            Some(_) => format!("the years {} to {}", YEARS.start(), YEARS.end()),
            None => "the 64-bit integers".to_owned(),
        };
        return Err(Error::new(format!("`shift` by {steps} moves {} outside {limit}", cube.describe(stuck.first))));
    }
    // Only members that no tuple uses would leave the range, so they are dropped first.
    let kept: Vec<i64> = numbers.iter().copied().filter(|number| moved(number).is_some()).collect();
    let cube = cube.compact();
    let narrowed = cube.with_keys(&cube.dims, cube.keys.onto(dimension, &Axis::of_numbers(kept.clone()))?);
    Ok(with_axis(&narrowed, kept.iter().filter_map(moved).collect()))
}
