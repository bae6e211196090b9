//! What is particular to Rust. All that the SDKs share is in the conformance suite.

use std::cell::RefCell;
use std::rc::Rc;

use executa::anna::{Prompt, Role};
use executa::private::Tool;
use executa::*;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize, Arguments)]
#[serde(default)]
struct Paging {
    /// How many.
    limit: u8,
}

impl Default for Paging {
    fn default() -> Self {
        Self { limit: 20 }
    }
}

#[derive(Deserialize, Serialize, Parameter)]
#[serde(try_from = "String")]
struct Word(String);

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.contains(' ') { Err("one word only") } else { Ok(Self(text)) }
    }
}

#[derive(Deserialize, Serialize, Parameter)]
struct Point {
    x: i8,
}

#[derive(Deserialize, Serialize, Arguments)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// First line.
    ///
    /// Second paragraph.
    first_word: Word,
    /// An id.
    #[serde(rename = "id")]
    number: Option<u64>,
    /// Points.
    r#where: Option<Vec<Point>>,
    /// A share.
    #[serde(default = "tenth")]
    share: f32,
    #[serde(flatten)]
    paging: Paging,
    #[serde(skip)]
    _hidden: (),
}

fn tenth() -> f32 {
    0.1
}

/// Searches.
#[tool(name = "notes.search")]
fn search(args: Search) -> Result<Search, String> {
    Ok(args)
}

fn no_anna() -> Context {
    Context::mock(|method, _| panic!("unexpected {method}"))
}

fn invoke<T: Tool>(arguments: Value) -> Result<String> {
    Ok(T::run(&no_anna(), &T::parameters(), arguments)?.get().into())
}

#[test]
fn the_manifest_follows_serde() {
    assert_eq!(
        json!(Executa::new("a", "1.0.0", "A.").tool::<search>())["tools"][0],
        json!({ "name": "notes.search", "description": "Searches.", "parameters": [
            { "name": "firstWord", "type": "string", "description": "First line.\n\nSecond paragraph.", "required": true },
            { "name": "id", "type": "integer", "description": "An id.", "required": false },
            { "name": "where", "type": "array", "items": { "type": "object" }, "description": "Points.", "required": false },
            { "name": "share", "type": "number", "description": "A share.", "required": false, "default": 0.1 },
            { "name": "limit", "type": "integer", "description": "How many.", "required": false, "default": 20 },
        ]})
    );
}

#[test]
fn results_keep_field_order_and_big_integers() {
    let data = invoke::<search>(json!({ "firstWord": "a", "id": u64::MAX, "where": [{ "x": 2.0 }] }));
    let expected = r#"{"firstWord":"a","id":18446744073709551615,"where":[{"x":2}],"share":0.1,"limit":20}"#;
    assert_eq!(data.unwrap(), expected);
}

#[test]
fn what_a_type_refuses_is_an_invalid_argument() {
    for (name, value, expected) in [
        ("firstWord", json!("a b"), "`firstWord`: one word only"),
        ("id", json!(-1), "`id`"),
        ("id", json!(1e17), "`id`"),
        ("where", json!([{ "x": 1 }, { "x": 300 }]), "`where[1].x`"),
        ("where", json!([[1]]), "`where[0]`"),
        ("limit", json!(300), "`limit`"),
    ] {
        let mut arguments = json!({ "firstWord": "a" });
        arguments[name] = value;
        let error = invoke::<search>(arguments).unwrap_err().to_string();
        assert!(error.starts_with(&format!("invalid argument {expected}")), "{error}");
    }
}

#[test]
#[should_panic(expected = "two tools are named `notes.search`")]
fn a_tool_is_added_once() {
    drop(Executa::new("a", "1.0.0", "A.").tool::<search>().tool::<search>());
}

#[test]
fn the_user_scope_is_declared_both_ways() {
    let manifest = json!(Executa::new("a", "1.0.0", "A.").capabilities([Capability::ApsScopeUserWrite]));
    assert_eq!(manifest["host_capabilities"], json!(["aps.scope.user.write"]));
    assert_eq!(manifest["storage"], json!({ "scopes": { "user": "rw" } }));
}

/// A context that answers with `replies` in turn, and the params that it was sent.
fn scripted(replies: Vec<Value>) -> (Context, Rc<RefCell<Vec<Value>>>) {
    let sent = Rc::new(RefCell::new(Vec::new()));
    let (record, mut replies) = (sent.clone(), replies.into_iter().cycle());
    let context = Context::mock(move |_, params| {
        record.borrow_mut().push(params);
        Ok(replies.next().unwrap())
    });
    (context, sent)
}

fn redirect(status: u16, location: &str) -> Value {
    json!({ "status": status, "headers": [["location", location]] })
}

#[test]
fn a_redirect_takes_credentials_only_to_the_same_origin() {
    let (cx, sent) = scripted(vec![redirect(307, "/b"), redirect(308, "//b.example/c"), json!({ "status": 200 })]);
    cx.http().post("https://a.example/a").header("authorization", "secret").body("hi").send().unwrap();
    let request = |url, headers| json!({ "method": "POST", "url": url, "headers": headers, "body_b64": "aGk=" });
    assert_eq!(sent.borrow()[1], request("https://a.example/b", json!([["authorization", "secret"]])));
    assert_eq!(sent.borrow()[2], request("https://b.example/c", json!([])));
}

#[test]
fn endless_or_malformed_redirects_are_errors() {
    for location in ["/again", "", "http://[", "é é/../%", "://", "?a#b#c"] {
        let (cx, _) = scripted(vec![redirect(302, location)]);
        assert_eq!(cx.http().get("https://a.example").send().unwrap_err().code, CallError::HTTP_FAILED);
    }
}

#[test]
fn a_page_is_fetched_only_when_it_is_reached() {
    let (cx, sent) = scripted(vec![json!({ "items": [{ "key": "a" }, { "key": "b" }], "next_cursor": "more" })]);
    assert_eq!(cx.storage().list("").limit(2).all().take(4).count(), 4);
    assert_eq!(sent.borrow()[1..], [json!({ "prefix": "", "scope": "tool", "limit": 2, "cursor": "more" })]);
}

#[test]
fn a_conversation_keeps_its_roles() {
    let (cx, sent) = scripted(vec![json!({})]);
    cx.sample(Prompt::from_iter([(Role::User, "a"), (Role::Assistant, "b")])).model("m").send().unwrap();
    let params = &sent.borrow()[0];
    assert_eq!(params["messages"][1], json!({ "role": "assistant", "content": { "type": "text", "text": "b" } }));
    assert_eq!(params["modelPreferences"], json!({ "hints": [{ "name": "m" }] }));
}

#[test]
fn an_agents_messages_keep_their_nulls() {
    let (cx, _) = scripted(vec![json!({ "messages": [{ "content": null }], "next_cursor": null })]);
    assert_eq!(cx.session("s").history().send().unwrap().messages, [json!({ "content": null })]);
}

#[test]
fn a_redirect_that_needs_a_stream_again_is_the_response() {
    let (cx, _) = scripted(vec![redirect(307, "/b"), redirect(303, "/b"), json!({ "status": 200 })]);
    let post = || cx.http().post("https://a.example/a").body_from(&b"hi"[..], None).send().unwrap().status;
    assert_eq!([post(), post()], [307, 200]);
}

#[test]
fn a_body_stays_compressed_for_whoever_asked_for_that() {
    let (cx, _) =
        scripted(vec![json!({ "status": 200, "headers": [["content-encoding", "gzip"]], "body_b64": "aGk=" })]);
    let get = || cx.http().get("https://a.example/");
    assert_eq!(get().header("accept-encoding", "gzip").send().unwrap().body, b"hi");
    assert_eq!(get().send().unwrap_err().code, CallError::HTTP_FAILED);
}
