//! Seeded random programs over cubes with holes.
//!
//! Engines add in different orders, so a comparison, a rounding or a division may only see values that every order
//! gives exactly. Each expression carries a bound on the bits that its values need.

use std::fmt::Write;

const EXACT_BITS: u32 = 48;
const INEXACT: u32 = 100;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// `(geo, t)`.
    Series,
    /// `(geo)`.
    Places,
    Number,
}

#[derive(Clone)]
struct Expression {
    text: String,
    bits: u32,
}

struct Generator {
    state: u64,
    cubes: Vec<(Shape, Expression)>,
}

/// Every name starts with the prefix, so that many programs can share a project.
pub fn program(seed: u64, prefix: &str, statements: usize) -> String {
    let mut generator = Generator { state: seed, cubes: Vec::new() };
    let mut program = String::new();
    for (number, shape) in
        [Shape::Series, Shape::Series, Shape::Series, Shape::Places, Shape::Places].into_iter().enumerate()
    {
        let name = format!("{prefix}S{number}");
        writeln!(program, "cube {name}{}", generator.source(shape)).unwrap();
        generator.cubes.push((shape, Expression { text: name, bits: 5 }));
    }
    for number in 0..statements {
        let shape = generator.pick(&[Shape::Series, Shape::Series, Shape::Places, Shape::Number]);
        let Expression { text, bits } = generator.expression(shape, 3);
        writeln!(program, "{prefix}D{number} := {text}").unwrap();
        generator.cubes.push((shape, Expression { text: format!("{prefix}D{number}"), bits }));
    }
    program
}

fn expression(text: String, bits: u32) -> Expression {
    Expression { text, bits: bits.min(INEXACT) }
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn number(&mut self) -> f64 {
        self.below(13) as f64 / 2.0 - 2.0
    }

    fn source(&mut self, shape: Shape) -> String {
        let quarters: Vec<String> = (2..12).map(|at| format!(", \"{}-Q{}\"", 2019 + at / 4, at % 4 + 1)).collect();
        let (time, periods) =
            if shape == Shape::Series { (", t: quarter", quarters) } else { ("", vec![String::new()]) };
        let mut rows = Vec::new();
        for geo in ["a", "b", "c", "d"] {
            for period in &periods {
                if rows.is_empty() || self.below(6) > 0 {
                    rows.push(format!("(\"{geo}\"{period}, {})", self.number()));
                }
            }
        }
        format!("(geo: text{time}) -> v from values ({})", rows.join(", "))
    }

    fn leaf(&mut self, shape: Shape, max_bits: u32) -> Expression {
        let fitting = self.cubes.iter().filter(|(own, cube)| *own == shape && cube.bits <= max_bits);
        let fitting: Vec<Expression> = fitting.map(|(_, cube)| cube.clone()).collect();
        if fitting.is_empty() || (shape == Shape::Number && self.below(2) == 0) {
            return expression(format!("({})", self.number()), 5);
        }
        self.pick(&fitting)
    }

    fn exact(&mut self, shape: Shape, depth: u32) -> Expression {
        let candidate = self.expression(shape, depth);
        if candidate.bits <= EXACT_BITS / 2 { candidate } else { self.leaf(shape, EXACT_BITS / 2) }
    }

    fn narrower(&mut self, shape: Shape) -> Shape {
        self.pick(&[shape, shape, if shape == Shape::Series { Shape::Places } else { shape }, Shape::Number])
    }

    fn condition(&mut self, shape: Shape, depth: u32) -> String {
        let other = self.narrower(shape);
        match self.below(7) {
            0 if depth > 0 => format!("not ({})", self.condition(shape, depth - 1)),
            1 | 2 if depth > 0 => {
                let word = self.pick(&["and", "or"]);
                format!("({} {word} {})", self.condition(shape, depth - 1), self.condition(shape, depth - 1))
            }
            3 => format!("defined({})", self.expression(other, depth).text),
            4 if shape != Shape::Number => format!("geo {} \"b\"", self.pick(&["=", "<>", ">"])),
            _ => {
                let comparison = self.pick(&["<", "<=", "=", "<>", ">"]);
                format!("{} {comparison} {}", self.exact(shape, depth).text, self.exact(other, depth).text)
            }
        }
    }

    fn expression(&mut self, shape: Shape, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape, INEXACT) };
        let other = self.narrower(shape);
        let (x, y) = (self.expression(shape, depth), self.expression(other, depth));
        let widest = x.bits.max(y.bits);
        match self.below(14) {
            0 => expression(format!("({} + {})", x.text, y.text), widest + 2),
            1 => expression(format!("({} - {})", y.text, x.text), widest + 2),
            2 => {
                let y = self.exact(other, depth);
                expression(format!("({} * {})", y.text, x.text), x.bits + y.bits)
            }
            3 => expression(format!("({} / {})", x.text, self.exact(other, depth).text), INEXACT),
            4 => expression(format!("{}({}, {})", self.pick(&["least", "greatest"]), x.text, y.text), widest),
            5 => {
                let x = self.exact(shape, depth);
                let (function, bits) =
                    self.pick(&[("ln", INEXACT), ("sqrt", INEXACT), ("floor", x.bits), ("-", x.bits)]);
                expression(format!("{function}({})", x.text), bits)
            }
            6 => {
                let y = self.expression(shape, depth);
                let texts = [
                    format!("coalesce({}, {})", x.text, y.text),
                    format!("outer(abs({}) - 2 * abs({}), 1)", x.text, y.text),
                ];
                expression(self.pick(&texts), x.bits.max(y.bits) + 3)
            }
            7 => expression(format!("(if {} then {} else {})", self.condition(shape, depth), x.text, y.text), widest),
            8 if shape != Shape::Number => {
                expression(format!("filter({}, {})", x.text, self.condition(shape, depth)), x.bits)
            }
            9 if shape != Shape::Number => expression(format!("spread({}, {})", y.text, x.text), y.bits),
            _ if shape == Shape::Series => self.over_time(x, depth),
            _ => self.summary(shape, depth),
        }
    }

    fn over_time(&mut self, x: Expression, depth: u32) -> Expression {
        let (function, arguments, bits) = self.pick(&[
            ("shift", ", 1", 0),
            ("shift", ", -2", 0),
            ("cumsum", "", 4),
            ("cumsum", ", within year", 2),
            ("diff", "", 1),
            ("moving_sum", ", 2", 1),
            ("fill", ", max_gap = 1", 0),
            ("densify", ", 0", 0),
            ("latest_run", "", 0),
            ("interpolate", "", INEXACT),
            ("trend", "", INEXACT),
            ("rank", ", group by year(t)", 0),
        ]);
        let x = if function == "rank" { self.exact(Shape::Series, depth) } else { x };
        expression(format!("{function}({}{arguments})", x.text), x.bits + bits)
    }

    fn summary(&mut self, shape: Shape, depth: u32) -> Expression {
        let group = if shape == Shape::Places { ", group by geo" } else { "" };
        let x = self.expression(Shape::Series, depth);
        match self.below(5) {
            0 if shape == Shape::Places => expression(format!("slice({}, t = \"2020-Q2\")", x.text), x.bits),
            1 => {
                let function = self.pick(&["wavg", "slope", "intercept", "corr"]);
                let (x, y) = (self.exact(Shape::Series, depth), self.exact(Shape::Series, depth));
                expression(format!("{function}({}, {}{group})", x.text, y.text), INEXACT)
            }
            _ => {
                let functions =
                    [("sum", 6), ("min", 0), ("count", 0), ("median", 1), ("avg", INEXACT), ("variance", INEXACT)];
                let (function, bits) = self.pick(&functions);
                expression(format!("{function}({}{group})", x.text), x.bits + bits)
            }
        }
    }
}
