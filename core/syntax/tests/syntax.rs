use statewalk_syntax::*;

fn render(block: &Block) -> String {
    let statement = |statement: &Stmt| match statement {
        Stmt::Declare(name, None) => format!("var {name}"),
        Stmt::Declare(name, Some(value)) => format!("var {name} = {value}"),
        Stmt::Assign(name, value) => format!("{name} = {value}"),
        Stmt::If(test, then, otherwise) => {
            format!("if {test} {{{}}} {{{}}}", render(then), render(otherwise))
        }
        Stmt::While(test, body) => format!("while {test} {{{}}}", render(body)),
        Stmt::Evaluate(value) => value.to_string(),
        Stmt::Return(None) => "return".into(),
        Stmt::Return(Some(value)) => format!("return {value}"),
        Stmt::Choose(_) => unreachable!("no text stands for a choice"),
    };
    block.iter().map(statement).collect::<Vec<_>>().join("; ")
}

/// Each case is the text, the part of it that the error marks, and a part of the message.
fn refuses<T: std::fmt::Debug>(parse: fn(&str) -> Result<T, SyntaxError>, cases: &[(&str, &str, &str)]) {
    for &(text, marked, message) in cases {
        let error = parse(text).expect_err(text);
        assert_eq!(&text[error.span.clone()], marked, "{text}: {error}");
        assert!(error.message.contains(message), "{text}: {error}");
    }
}

#[test]
fn scripts_mean_what_they_mean_in_javascript() {
    for (text, tree) in [
        ("// nothing\n/* at all */", ""),
        ("x++\r\n--y;this.z *= 1 + 2", "x = x + 1; y = y - 1; this.z = this.z * (1 + 2)"),
        ("x = 6; std::cout << \"x: \" << x << std::endl;", "x = 6; print(\"x: \", x, \"\\n\")"),
        ("x\n++y", "x; y = y + 1"),
        ("x = 1 +\n 2", "x = 1 + 2"),
        ("return\nx", "return; x"),
        ("var a = 1, b; let c = 'it\\'s'; int d = 0x10", "var a = 1; var b; var c = \"it's\"; var d = 16"),
        ("var a = 1; var a; var a = 2", "var a = 1; a = 2"),
        ("if (a) if (b) x = 1; else x = 2", "if a {if b {x = 1} {x = 2}} {}"),
        ("if (a) { x = 1 }\nelse if (b) x = 2", "if a {x = 1} {if b {x = 2} {}}"),
        ("for (let i = 0; i < 3; i++) x += i", "var i = 0; while i < 3 {x = x + i; i = i + 1}"),
        ("{ let i = 0 } { let i = 1 }", "var i = 0; var i = 1"),
        ("x = a ? -1.5e3 : b ? .5 : 1 - 2 - 3", "x = a ? -1500.0 : b ? 0.5 : 1 - 2 - 3"),
        ("x = !a == b < c || d && e", "x = (!a) == b < c || d && e"),
        ("println(“t: ” + ALH.getCurrentTime())", "println(\"t: \" + ALH.getCurrentTime())"),
    ] {
        assert_eq!(render(&parse_script(text).unwrap()), tree, "{text}");
    }
}

#[test]
fn what_the_tree_cannot_hold_is_refused() {
    refuses(
        parse_script,
        &[
            ("x = y++", "++", "statement of its own"),
            ("x = y = 0", "=", "assigns"),
            ("a[0] = 1", "[", "arrays"),
            ("x = a & 1", "&", "bit operator"),
            ("x = 1 << 2", "<<", "bit operator"),
            ("while (a) break", "break", "not supported"),
            ("x = function() {}", "function", "not supported"),
            ("x = f().y", ".", "call's result"),
            ("for (var k in list) x++", "in", "collection"),
            ("if (a) { let x = 1 } x = 2", "x", "outside the block"),
            ("let x = 1; { let x = 2 }", "x", "declared twice"),
            ("y = x; var x = 1", "x", "before it is declared"),
            ("int half = 7 / 2", "/", "fraction"),
            ("x = 7 / 2; cout << x", "/", "fraction"),
            ("x = 010", "010", "octal"),
            ("x = 9007199254740992", "9007199254740992", "too large"),
            ("x = 'open", "'", "not closed"),
            ("x = 1 /* open", "/*", "comment"),
            ("if (a) { x = 1", "", "`}`"),
            ("Acquire guide star", "guide", "expected `;`"),
        ],
    );
}

#[test]
fn guards_take_what_engineers_type() {
    for (text, tree) in [
        ("return x > 1;", "x > 1"),
        ("TRUE", "true"),
        ("not x > 1 and y === False or z !== 2", "!(x > 1) && y == false || z != 2"),
        ("mode == Mode::on", "mode == Mode.on"),
        ("x\u{a0}≥ −1", "x >= -1"),
        ("1 < x < 5", "(1 < x) < 5"),
    ] {
        assert_eq!(parse_expression(text).unwrap().to_string(), tree);
    }
    refuses(
        parse_expression,
        &[("x = 1", "=", "`==`"), ("x => 1", "=>", "`>=`"), ("", "", "ends"), ("a; b", "b", "found")],
    );
}

#[test]
fn durations_take_every_stored_form() {
    for (text, tree) in [
        ("10s", "10 s"),
        ("0.5 s", "0.5 s"),
        ("3", "3"),
        ("after 10 Milliseconds", "10 ms"),
        ("after (10 s)", "10 s"),
        ("after (n + 1) min", "(n + 1) min"),
        ("ditSetup s", "ditSetup s"),
        ("after", "after"),
        ("{value=50, unit=ms}", "50 ms"),
        ("(50, µs)", "50 us"),
        ("t = 1 minute 31 seconds", "91 s"),
        ("1h30m", "90 min"),
        ("2000 ns", "2 us"),
    ] {
        assert_eq!(parse_duration(text).unwrap().to_string(), tree);
    }
    refuses(
        parse_duration,
        &[
            ("10 parsecs", "parsecs", "unit of time"),
            ("1,5 s", ",", "found"),
            ("1 s 5", "5", "terms"),
            ("1 ns", "ns", "microseconds"),
            ("true", "true", "amount"),
        ],
    );
}

#[test]
fn properties_take_the_usual_notations() {
    for (text, tree) in [
        ("Never station.Receiving && battery<80", "never station.Receiving && battery < 80"),
        ("E<> peas.‘M3\u{a0}Alignment 3’", "reachable peas.'M3 Alignment 3'"),
        ("EF 'Low Power' & mode = \"on\"", "reachable 'Low Power' && mode == \"on\""),
        ("A[] 79 <= battery <= 100", "always 79 <= battery && battery <= 100"),
        ("AG 1 < a < b <= 9", "always 1 < a && a < b && b <= 9"),
        ("always entered(a) -> b -> received(c.Start)", "always entered(a) -> (b -> received(c.Start))"),
        ("always !x > 1", "always !(x > 1)"),
        ("handle.Down leads to gear.Locked within 15s", "handle.Down leads to gear.Locked within 15 s"),
        ("never.a --> b", "never.a leads to b"),
        ("earliest data <= 0", "earliest data <= 0"),
        ("latest data <= 0;", "latest data <= 0"),
        ("ltl G (request -> F grant)", "ltl G (request -> F grant)"),
        ("[]<> a && b U c R X d", "ltl G F a && b U (c R X d)"),
        ("ltl GF x > 1 -> X.on", "ltl G F (x > 1) -> X.on"),
        ("ltl F X == 1", "ltl F (X == 1)"),
        ("A<> done", "ltl F done"),
    ] {
        assert_eq!(parse_property(text).unwrap().to_string(), tree);
    }
    refuses(
        parse_property,
        &[
            ("battery < 80", "battery", "starts with"),
            ("reachable Low Power", "Power", "single quotes"),
            ("always a U b", "U", "`ltl`"),
            ("always 1 < x > 0", ">", "range"),
            ("E[] a", "E", "not supported"),
            ("a leads b", "b", "`leads to`"),
        ],
    );
}

#[test]
fn names_are_mapped_in_the_order_written() {
    let mut count = 0;
    let property = parse_property("a ? f(b) : -c leads to d within e s").unwrap();
    let numbered = property.map_names(&mut |name| {
        count += 1;
        format!("{name}{count}")
    });
    assert_eq!(numbered.to_string(), "a1 ? f2(b3) : -c4 leads to d5 within e6 s");
    let script = parse_script("var a = b; while (c) if (d) e = 1; else return f(g)").unwrap();
    let upper = &mut |name: Path| Path(vec![name.to_string().to_uppercase()]);
    let script: Block = script.into_iter().map(|statement| statement.map_names(upper)).collect();
    assert_eq!(render(&script), "var A = B; while C {if D {E = 1} {return F(G)}}");
}

#[test]
fn depth_is_capped_on_a_small_stack() {
    let shapes = [
        ("(", ")"),
        ("!", ""),
        ("f(", ")"),
        ("a + ", ""),
        ("a ? b : ", ""),
        ("if (a) b; else ", ""),
        ("{", "}"),
    ];
    let check = move || {
        for (before, after) in shapes {
            let script = |depth| parse_script(&format!("{}a{}", before.repeat(depth), after.repeat(depth)));
            assert!(script(MAX_DEPTH - 4).is_ok(), "{before}");
            assert!(script(20_000).unwrap_err().message.contains("levels deep"), "{before}");
        }
        let ranges = format!("always {}a{}", "1 < (".repeat(60), ") < 2".repeat(60));
        assert!(parse_property(&ranges).unwrap_err().message.contains("range"));
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn random_text_is_refused_in_place_or_reads_back_the_same() {
    let words: Vec<&str> =
        "a b.c 'd\u{a0}e' 1 2.5 \"é\" true ( ( ) ) ! - - + * / % < <= == && || -> ? : G F X U R f( , ; \
                            { } if else var = ++ s ’ \\ 0x 1e"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut read = 0;
    for _ in 0..100_000 {
        let text =
            (0..random.usize(1..8)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        for error in [parse_script(&text).err(), parse_expression(&text).err(), parse_duration(&text).err()]
            .into_iter()
            .flatten()
        {
            assert!(text.get(error.span).is_some(), "{text}");
        }
        if let Ok(property) = parse_property(&format!("ltl {text}")) {
            assert_eq!(parse_property(&property.to_string()).as_ref(), Ok(&property), "{text}");
            read += 1;
        }
    }
    assert!(read > 1000);
}
