use fastrand::Rng;

use super::*;

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn pattern(random: &mut Rng, depth: usize) -> String {
    let part = |random: &mut Rng| match random.usize(..if depth == 0 { 7 } else { 10 }) {
        0 | 1 => pick(random, &["a", "b", "ab", "/", "é", "aaaaaaaab"]).to_owned(),
        2 => pick(random, &["^", "$"]).to_owned(),
        3..7 => {
            let class = pick(random, &[".", "[^/]", "[^ab]", "[ab]", "a", r"\w", r"\W", "[aé]", "[^é]"]);
            class.to_owned() + pick(random, &["", "*", "+", "*?", "+?", "?", "??", "{2}", "{1,3}", "{2,}?"])
        }
        7 => format!("({}|{})", pattern(random, depth - 1), pattern(random, depth - 1)),
        _ => format!("({}){}", pattern(random, depth - 1), pick(random, &["", "?", "??"])),
    };
    (0..random.usize(1..4)).map(|_| part(random)).collect()
}

#[test]
fn the_simple_matcher_agrees_with_the_engine() {
    let (mut random, mut matches) = (Rng::with_seed(1), 0);
    let pieces: [&[u8]; 10] =
        [b"a", b"a", b"b", b"b", b"/", b"aaaaaaaab", "é".as_bytes(), "€".as_bytes(), b"\n", b"\xa9"];
    for _ in 0..1000 {
        let pattern = pattern(&mut random, 2);
        let regex = Regex::new(pattern.as_bytes()).unwrap();
        let (Some(simple), mut searcher) = (&regex.simple, regex.searcher()) else { continue };
        for _ in 0..30 {
            let variety = pick(&mut random, &[6, 9, 10]);
            let text =
                (0..random.usize(..8)).map(|_| pick(&mut random, &pieces[..variety])).collect::<Vec<_>>().concat();
            let from = if random.bool() { 0 } else { random.usize(..=text.len()) };
            let mut groups = Groups([UNSET; SLOTS]);
            let Some(found) = simple.find(&text, from, &mut simple.budget(&text, false), &mut groups) else { continue };
            let expected = searcher.find_with_engine(&text, from).then_some(searcher.groups.0);
            assert_eq!(found.then_some(groups.0), expected, "{pattern} on {} from {from}", text.escape_ascii());
            matches += usize::from(found);
        }
    }
    assert!(matches > 5000, "only {matches} matches were compared");
}

#[test]
fn heavy_backtracking_is_left_to_the_engine() {
    let (regex, text) = (Regex::new(b"^(a*)a*a*a*a*a*[bc]|a$").unwrap(), [b'a'; 500]);
    let simple = regex.simple.as_ref().unwrap();
    assert_eq!(simple.find(&text, 0, &mut simple.budget(&text, false), &mut Groups([UNSET; SLOTS])), None);
    assert_eq!(regex.searcher().first(&text).unwrap().range(0), 499..500);
}

#[test]
fn the_syntax_is_that_of_re2() {
    let cases: [(&[u8], &[u8], bool); 12] = [
        (b"a.b", b"a\nb", true),
        (b"a.*b", b"a\xffb", false),
        (b"\xff.", b"\xff\xfe", true),
        (br"\w", "é".as_bytes(), false),
        (br"\s", b"\x0b", false),
        (b"^a{,2}$", b"a{,2}", true),
        (br"\Qa.b\E", b"axb", false),
        (br"\<", b"a", false),
        (b"[a&&b]", b"&", true),
        (b"^[[][]][[:digit:]]$", b"[]1", true),
        (br"^[\w-.]+$", b"a-.", true),
        (br"^\p{Greek}\p{^Greek}\x{41}\101$", "αaAA".as_bytes(), true),
    ];
    for (pattern, text, expected) in cases {
        assert_eq!(Regex::new(pattern).unwrap().searcher().is_match(text), expected, "{}", pattern.escape_ascii());
    }
    assert!(Regex::new(br"(a)\1").is_err());
}
