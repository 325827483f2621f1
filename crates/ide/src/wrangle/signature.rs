//! The parameters of the call that the cursor is in.

use exl_model::wrangle::FunctionInfo;
use exl_syntax::lexer;
use exl_syntax::wrangle::tokens;

use super::Document;
use crate::completing::open_calls;
use crate::types::Signature;

impl Document<'_> {
    pub fn signature(self, offset: usize) -> Option<Signature> {
        let code = tokens::code_tokens(self.text.get(..offset)?);
        let code = &code[tokens::statements(self.text, &code).pop()?];
        open_calls(code).find_map(|(before, argument)| {
            let (name, earlier) = before.split_last()?;
            let argument = argument + usize::from(earlier.last().is_some_and(|token| token.text == "->"));
            match FunctionInfo::named(name.text) {
                Some(info) => Some(Signature::new(info.signature(), info.documentation, info.parameters, argument)),
                None => Some(self.callee(&lexer::name_of(name.text))?.signature(argument)),
            }
        })
    }
}
