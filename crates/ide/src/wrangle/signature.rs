//! The parameters of the call that the cursor is in.

use exl_model::wrangle::FunctionInfo;
use exl_syntax::lexer;
use exl_syntax::wrangle::tokens;

use super::Document;
use crate::types::Signature;

impl Document<'_> {
    /// `of_user` gives that of a user function, at an argument.
    pub fn signature(self, offset: usize, of_user: &dyn Fn(&str, usize) -> Option<Signature>) -> Option<Signature> {
        let code = tokens::code_tokens(self.text.get(..offset)?);
        let code = &code[tokens::statements(self.text, &code).pop()?];
        // For each open bracket, its function and the position of the argument.
        let mut open: Vec<(&str, usize)> = Vec::new();
        for (index, token) in code.iter().enumerate() {
            let earlier = |steps: usize| index.checked_sub(steps).map_or("", |before| code[before].text);
            match token.text {
                "(" => open.push((earlier(1), usize::from(earlier(2) == "->"))),
                ")" => drop(open.pop()),
                "," => open.last_mut()?.1 += 1,
                _ => {}
            }
        }
        let signature = |(name, at): (&str, usize)| of_builtin(name, at).or_else(|| of_user(&lexer::name_of(name), at));
        open.into_iter().rev().find_map(signature)
    }
}

fn of_builtin(name: &str, argument: usize) -> Option<Signature> {
    let info = FunctionInfo::named(name)?;
    Some(Signature {
        label: info.signature(),
        documentation: Some(info.documentation.into()),
        parameters: info.parameters.iter().map(|parameter| (*parameter).into()).collect(),
        active: argument.min(info.parameters.len() - 1),
    })
}
