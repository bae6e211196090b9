use serde_json::{Value, json};

use super::with;
use crate::network::{Caller, Door, request, uniform};
use crate::support::{Server, assert_contains, failure, outputs};

const SHOP: &str = "http = [{ setting = 'SHOP' }]\nsecrets = { API_KEY = [{ setting = 'SHOP' }] }";
const PLACEHOLDER: &str = "executa-wasm-secret.API_KEY.";
const DOORS: [Door; 3] = [Door::ReverseCall, Door::Wasi, Door::Stream];

fn server() -> Server {
    Server::start(|_, stream| Server::respond(stream, "200 OK", "open"))
}

fn signed_in(url: &str) -> Value {
    json!({ "method": "GET", "url": url, "headers": [["authorization", PLACEHOLDER]] })
}

#[test]
fn an_invoke_reaches_the_server_that_it_names_and_no_other() {
    for door in DOORS {
        let (shop, other, mut caller) = (server(), server(), Caller::new(door, SHOP));
        let typed = json!({ "credentials": { "SHOP": format!(" '{}/wp-json/' ", shop.origin()) } });
        assert_eq!(caller.send(request("GET", &format!("{}/orders", shop.origin())), typed.clone())["body"], "open");
        assert_eq!(caller.send(request("GET", &other.origin()), typed.clone()), "refused");
        caller.host.await_log(&format!(r#"http = ["{}", {{ setting = "SHOP" }}]"#, other.origin()));
        assert_eq!(caller.get(&shop.origin()), "refused");
        assert_eq!(
            caller.send(request("GET", &shop.origin()), json!({ "credentials": { "SHOP": other.origin() } })),
            "refused"
        );
        assert_eq!((shop.seen(), other.seen()), (vec!["GET /orders".to_owned()], vec![]));

        let seen = outputs(&with(&mut caller.host, typed["credentials"].clone(), json!([["params"]])));
        assert_eq!(seen[0]["context"]["credentials"]["SHOP"], format!("{}/wp-json", shop.origin()));
    }
}

#[test]
fn a_secret_goes_only_to_the_server_of_its_own_invoke() {
    for door in DOORS {
        let (shop, listed) = (server(), server());
        let mut caller = Caller::new(door, &SHOP.replacen('[', &format!("['{}', ", listed.origin()), 1));
        let context = json!({ "credentials": { "SHOP": shop.origin(), "API_KEY": "live-key" } });
        for (server, header) in [(&shop, "live-key"), (&listed, PLACEHOLDER)] {
            assert_eq!(caller.send(signed_in(&server.origin()), context.clone())["status"], 200);
            assert_eq!(server.next_request().header("authorization"), header);
        }
    }
}

#[test]
fn in_one_instance_each_server_gets_its_own_users_secret() {
    let (ada, bob, mut caller) = (server(), server(), Caller::new(Door::Wasi, &format!("{SHOP}\nmode = 'shared'")));
    let context = |server: &Server, key| json!({ "credentials": { "SHOP": server.origin(), "API_KEY": key } });
    let [to_ada, to_bob] = [&ada, &bob].map(|server| Door::Wasi.step(signed_in(&server.origin())));
    let first = caller.host.begin_steps(json!([["read"], to_ada, to_bob, ["answer_read"]]), context(&ada, "adas-key"));
    let second = caller.host.begin_steps(json!([]), context(&bob, "bobs-key"));
    assert_eq!(uniform(&outputs(&caller.host.response(first))[2])["status"], 200);
    caller.host.response(second);
    assert_eq!(
        [ada, bob].map(|server| server.next_request().header("authorization").to_owned()),
        ["adas-key", "bobs-key"]
    );
    assert!(!caller.host.finish().contains("may not send"));
}

#[test]
fn a_malformed_url_fails_that_call_and_is_not_repeated() {
    let mut caller = Caller::new(Door::ReverseCall, SHOP);
    let cases = [
        ("shop.test", "it must start with https:// or http://"),
        ("https://*.shop.test", "it must name one server"),
        ("https://me:hunter2@shop.test", "a user name or a password"),
        ("https://shop.test:http", "invalid port"),
    ];
    for (typed, words) in cases {
        let message = failure(&with(&mut caller.host, json!({ "SHOP": typed }), json!([["count"]])), "BAD_SETTING");
        assert_contains(&message, words);
        assert_contains(&message, "Enter one such as https://shop.example.com in this tool's settings");
    }
    assert_eq!(caller.host.steps(json!([["count"]])), json!([1]));
    assert!(!caller.host.finish().contains("hunter2"));
}
