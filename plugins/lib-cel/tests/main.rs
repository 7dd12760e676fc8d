use std::rc::Rc;

use vetbox_cel::{Budget, Error, ErrorKind, ListKind, Program, Shape, Type, Value, formats};

fn run(source: &str, variables: &[(&str, Value)]) -> Result<bool, Error> {
    let value = Program::parse(source)?.run(variables, &mut Budget::default())?;
    Ok(matches!(value, Value::Bool(true)))
}

fn verdict(source: &str) -> &'static str {
    let compiled = Program::parse(source).and_then(|program| Ok((program.check(&[])?, program)));
    let Ok((Type::Bool, program)) = compiled else { return "refused" };
    match program.run(&[], &mut Budget::default()) {
        Ok(Value::Bool(true)) => "true",
        Ok(_) => "false",
        Err(_) => "error",
    }
}

#[test]
fn expressions_get_the_servers_verdict() {
    let cases = include_str!("expressions.txt").lines().filter(|line| !line.starts_with('#'));
    let wrong: Vec<String> = cases
        .filter_map(|line| line.split_once(' '))
        .filter(|(expected, source)| verdict(source) != *expected)
        .map(|(_, source)| format!("{}: {source} {:?}", verdict(source), run(source, &[])))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn stored_expressions_have_the_list_extensions() {
    let source = "[2, 1, 2].distinct().sort().reverse() == [2, 1] && [[1], [2]].flatten() == [1, 2] \
        && lists.range(4).slice(1, 3).sortBy(x, -x) == [2, 1]";
    assert_eq!(run(source, &[]), Ok(true));
}

#[test]
fn sets_ignore_order_and_objects_escape_names() {
    let set = Value::list_of_kind(vec![1.into(), 2.into()], ListKind::Set);
    let object = Value::object(vec![
        ("a-b__c".into(), 1.into()),
        ("if".into(), 2.into()),
        ("gone".into(), Value::Null),
    ]);
    let source = "s == [2, 1] && [2, 1] != s && size(s + [2, 3]) == 3 \
        && o.a__dash__b__underscores__c == 1 && o.__if__ == 2 && !has(o.gone)";
    assert_eq!(run(source, &[("s", set), ("o", object)]), Ok(true));
}

#[test]
fn what_is_unknown_never_passes_for_a_verdict() {
    let unknown = [("u", Value::deferred(Err(Error::unsupported("no cluster"))))];
    let kind = |source| run(source, &unknown).map_err(|error| error.kind());
    assert_eq!(kind("1 / 0 == 1 || u"), Err(ErrorKind::Unsupported));
    assert_eq!(kind("nope(1)"), Err(ErrorKind::Unsupported));
    assert_eq!(kind("u || true"), Ok(true));
}

#[test]
fn runaway_expressions_stop() {
    let doubling = format!("['ab']{}.size() > 0", ".map(x, x + x)".repeat(40));
    let loops = "[lists.range(2000)].all(l, l.all(a, l.all(b, true))) || true";
    for source in [doubling.as_str(), loops] {
        assert_eq!(run(source, &[]).unwrap_err().kind(), ErrorKind::TooCostly, "{source}");
    }
    let deepening = format!(".map(x, {}x{})", "[".repeat(90), "]".repeat(90));
    assert!(Program::parse(&format!("[1]{}", deepening.repeat(300))).is_err());
    for part in ["(", "a.", "1+", "!", "a?b:", "[", "a[0]+", "f(a)."] {
        assert!(Program::parse(&format!("{}a", part.repeat(10_000))).is_err(), "{part}");
    }
}

#[test]
fn cost_grows_with_the_schemas_bounds() {
    let text = Rc::new(Shape { ty: Type::String, max_size: 400, element: None });
    let list = Shape { ty: Type::list(Type::String), max_size: 1000, element: Some(text) };
    let program = Program::parse("self.all(a, self.all(b, a == b))").unwrap();
    program.check(&[("self", list.ty.clone())]).unwrap();
    assert_eq!(program.estimate_cost(&list), 2 + 1000 * (3 + 2 + 1000 * (3 + 2 + 40)));
}

#[test]
fn formats_are_as_loose_as_the_servers() {
    for (name, good, bad) in [
        ("date-time", "2030-01-01t00:00:00z", "2030-01-01T00:00:00"),
        ("duration", "3 days", "soon"),
        ("email", "Ops Team <ops@example.com>", "ops@"),
        ("hostname", "a-b.example.com", "my-host"),
        ("ipv4", "010.0.0.1", "256.0.0.1"),
        ("cidr", "2001:db8::/32", "10.0.0.0/33"),
        ("mac", "0011.2233.4455", "00:11:22:33:44"),
        ("uuid4", "a0eebc999c0b4ef8bb6d6bb9bd380a11", "a0eebc99-9c0b-1ef8-bb6d-6bb9bd380a11"),
        ("isbn", "978-0321751041", "0321751044"),
        ("creditcard", "4111 1111 1111 1111", "4111 1111 1111 1112"),
        ("rgbcolor", "rgb(0, 10,255)", "rgb(0,0,256)"),
    ] {
        let accepts = formats::of_schema(name).unwrap().accepts;
        assert!(accepts(good) && !accepts(bad), "{name}");
    }
}
