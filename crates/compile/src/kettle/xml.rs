//! A tree of elements, which is all that Kettle's files use of XML.

use quick_xml::Writer;
use quick_xml::escape::partial_escape;
use quick_xml::events::{BytesDecl, BytesText, Event};

pub struct Element {
    name: &'static str,
    text: String,
    children: Vec<Element>,
}

pub fn element(name: &'static str) -> Element {
    Element { name, text: String::new(), children: Vec::new() }
}

impl Element {
    /// Adds a child that holds a text.
    pub fn set(self, name: &'static str, text: impl ToString) -> Element {
        self.with(Element { text: text.to_string(), ..element(name) })
    }

    pub fn set_all(self, texts: &[(&'static str, &str)]) -> Element {
        texts.iter().fold(self, |element, (name, text)| element.set(name, text))
    }

    pub fn flag(self, name: &'static str, is_on: bool) -> Element {
        self.set(name, if is_on { "Y" } else { "N" })
    }

    pub fn with(mut self, child: Element) -> Element {
        self.children.push(child);
        self
    }

    pub fn with_all(mut self, children: impl IntoIterator<Item = Element>) -> Element {
        self.children.extend(children);
        self
    }

    pub fn into_children(self) -> Vec<Element> {
        self.children
    }

    pub fn document(&self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
        let declared = writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        declared.and_then(|()| self.write(&mut writer)).expect("memory takes any write");
        String::from_utf8(writer.into_inner()).expect("it was written from text") + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
        let tag = writer.create_element(self.name);
        if !self.children.is_empty() {
            tag.write_inner_content(|writer| self.children.iter().try_for_each(|child| child.write(writer)))?;
        } else if self.text.is_empty() {
            tag.write_empty()?;
        } else {
            let text = self.text.replace(|character| !can_hold(character), "\u{fffd}");
            tag.write_text_content(BytesText::from_escaped(partial_escape(text)))?;
        }
        Ok(())
    }
}

/// Whether a character is the same once XML has been read back.
pub fn can_hold(character: char) -> bool {
    matches!(character, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..)
}

pub fn comment(text: &str) -> String {
    format!("<!-- {} -->\n", text.replace("--", "-\u{2010}").replace(|character| !can_hold(character), " "))
}
