use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;

use super::*;

fn json_escaped(text: &str) -> String {
    let quoted = serde_json::to_string(text).unwrap();
    quoted[1..quoted.len() - 1].to_owned()
}

fn spelled(secret: &str, style: u8) -> String {
    match style {
        0 => secret.into(),
        1 => json_escaped(secret),
        2 => json_escaped(&json_escaped(secret)),
        3 => json_escaped(secret).replace('/', "\\/").replace('<', "\\u003C"),
        4 => secret.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
        _ => utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
    }
}

fn in_chunks(masker: &Masker, text: &str, size: usize) -> Vec<u8> {
    let mut stream = MaskStream::default();
    let mut masked: Vec<u8> = text.as_bytes().chunks(size).flat_map(|chunk| stream.feed(masker, chunk)).collect();
    masked.extend(stream.finish(masker));
    masked
}

#[test]
fn the_longer_of_two_overlapping_secrets_wins() {
    let mut masker = Masker::default();
    masker.add("abc", "1");
    masker.add("abcdef", "2");
    assert_eq!(in_chunks(&masker, "abcdef abcde ab", 1), b"2 1de ab");
}

#[test]
fn a_secret_known_by_its_start_is_masked_to_the_end_of_its_last_line() {
    let mut masker = Masker::default();
    masker.add_part("start".into(), Some("-a\nb c".len()), "#".into());
    for size in [1, 3, 100] {
        assert_eq!(in_chunks(&masker, "1 start-a\nb c\n2 start-a%0Ab%20c\n3", size), b"1 #\n2 #\n3");
    }
}

#[test]
fn a_hasty_masker_gives_up_only_the_line_that_is_slow_to_search() {
    for filler in ["=", "\\"] {
        let mut masker = Masker::hasty("?");
        masker.add(&(filler.repeat(5000) + "!"), "#");
        let masked = masker.mask(format!("one {}!\ntwo {filler}\n", filler.repeat(1 << 20)).as_bytes());
        assert!(masked.len() < 100 && masked.ends_with(format!("?\ntwo {filler}\n").as_bytes()));
    }
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn a_secret_is_masked_in_any_spelling_and_any_chunks(
        secret in "[a-c\"\\\\/<%é😀 \n]{3,10}",
        around in prop::array::uniform2("[X-Z:]{0,6}"),
        style in 0..6u8,
        size in 1..12usize,
    ) {
        let mut masker = Masker::default();
        masker.add(&secret, "#");
        let text = format!("{}{}{}", around[0], spelled(&secret, style), around[1]);
        prop_assert_eq!(in_chunks(&masker, &text, size), around.join("#").into_bytes());
    }

    #[test]
    fn each_of_many_secrets_is_masked_until_it_is_removed(
        secrets in prop::collection::btree_set("[ab\"\\\\%+é😀 ]{1,6}!", 1..30),
        style in 0..6u8,
        size in 1..12usize,
    ) {
        let mut masker = Masker::default();
        secrets.iter().for_each(|secret| masker.add(secret, "#"));
        for secret in &secrets {
            prop_assert_eq!(in_chunks(&masker, &format!("<{}>", spelled(secret, style)), size), b"<#>");
            masker.remove_part(secret, None);
        }
        let all = Vec::from_iter(secrets).concat();
        prop_assert_eq!(masker.mask(all.as_bytes()), all.into_bytes());
    }

    #[test]
    fn other_text_is_masked_as_a_plain_replace_would(secret in "[ab]{2,5}", text in "[ab\\\\%]{0,40}", size in 1..12usize) {
        let mut masker = Masker::default();
        masker.add(&secret, "#");
        prop_assert_eq!(in_chunks(&masker, &text, size), text.replace(&secret, "#").into_bytes());
    }
}
