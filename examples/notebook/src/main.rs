//! A notebook in Anna's storage, with one key for each page.

use executa::{Arguments, Capability, Context, Error, Executa, Parameter, Result, Value, json, tool};
use serde::{Deserialize, Serialize};

const PREFIX: &str = "pages/";
/// How often to read a page again when another call changes it first.
const WRITE_ATTEMPTS: usize = 5;
/// Anna allows 200 storage calls in one invoke, and listing takes some of them.
const EXPORT_LIMIT: usize = 150;

#[derive(Deserialize, Parameter)]
#[serde(try_from = "String")]
struct Title(String);

impl TryFrom<String> for Title {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim() {
            title if title.is_empty() || title.contains(char::is_control) => Err("a title is one line of text"),
            title => Ok(Self(title.into())),
        }
    }
}

impl Title {
    fn key(&self) -> String {
        format!("{PREFIX}{}", self.0)
    }
}

#[derive(Default, Deserialize, Serialize)]
struct Page {
    notes: Vec<String>,
}

#[derive(Deserialize, Arguments)]
struct AddNote {
    /// The title of the page, which is created if it is new.
    page: Title,
    /// The note, in Markdown.
    text: String,
}

/// Adds a note to the end of a page.
#[tool]
fn add_note(cx: &Context, args: AddNote) -> Result<Value> {
    let key = args.page.key();
    for _ in 0..WRITE_ATTEMPTS {
        let (mut page, etag) =
            cx.storage().get::<Page>(&key)?.map(|entry| (entry.value, entry.etag)).unwrap_or_default();
        page.notes.push(args.text.clone());
        let mut write = cx.storage().set(&key, &page);
        if let Some(etag) = etag {
            write = write.if_match(&etag);
        }
        match write.send() {
            Ok(_) => return Ok(json!({ "page": args.page.0, "notes": page.notes.len() })),
            Err(error) if error.is_conflict() => continue,
            Err(error) => return Err(error.into()),
        }
    }
    Err(Error::new("the page keeps changing, so the note was not added; try again"))
}

#[derive(Deserialize, Arguments)]
struct OnePage {
    /// The title of the page.
    page: Title,
}

/// Returns the notes on a page, oldest first.
#[tool]
fn read_page(cx: &Context, args: OnePage) -> Result<Page> {
    let entry = cx.storage().get(&args.page.key())?;
    Ok(entry.ok_or_else(|| format!("there is no page titled {:?}", args.page.0))?.value)
}

/// Deletes a page with all of its notes.
#[tool]
fn delete_page(cx: &Context, args: OnePage) -> Result<()> {
    cx.storage().delete(&args.page.key()).send()?;
    Ok(())
}

/// Returns the title of every page.
#[tool]
fn list_pages(cx: &Context) -> Result<Value> {
    Ok(json!({ "pages": titles(cx, "")? }))
}

#[derive(Deserialize, Arguments)]
struct Export {
    /// Exports only the pages whose titles start with this.
    #[serde(default)]
    starting_with: String,
}

/// Gives the user the notebook as a Markdown file to download.
#[tool]
fn export(cx: &Context, args: Export) -> Result<Value> {
    let titles = titles(cx, &args.starting_with)?;
    if titles.len() > EXPORT_LIMIT {
        return Err(format!("one export holds up to {EXPORT_LIMIT} pages; choose some with `starting_with`").into());
    }
    let mut sections = Vec::new();
    for title in titles {
        // Another call may have deleted the page since it was listed.
        if let Some(entry) = cx.storage().get::<Page>(&format!("{PREFIX}{title}"))? {
            sections.push(format!("# {title}\n\n{}\n", entry.value.notes.join("\n\n")));
        }
    }
    if sections.is_empty() {
        return Err(Error::new("there are no pages to export"));
    }
    let file = cx.upload("notebook.md", "text/markdown", sections.join("\n"))?;
    // A model may garble a long signed link, so the chat shows it directly.
    cx.display(format!("[Download notebook.md](<{}>)", file.url));
    Ok(json!({ "pages": sections.len(), "url": file.url }))
}

fn titles(cx: &Context, start: &str) -> Result<Vec<String>> {
    let mut titles = Vec::new();
    for item in cx.storage().list(&format!("{PREFIX}{start}")).all() {
        titles.extend(item?.key.strip_prefix(PREFIX).map(String::from));
    }
    Ok(titles)
}

fn main() {
    Executa::new("notebook", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .display_name("Notebook")
        .capabilities([Capability::ApsKv, Capability::HostUpload])
        .tool::<add_note>()
        .tool::<read_page>()
        .tool::<delete_page>()
        .tool::<list_pages>()
        .tool::<export>()
        .serve();
}
