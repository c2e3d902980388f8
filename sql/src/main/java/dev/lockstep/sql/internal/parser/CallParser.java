package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Ordering;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads calls. Those with keywords among their arguments become the plain calls that PostgreSQL makes of them. */
final class CallParser {
    private CallParser() {}

    static boolean isNext(Tokens tokens) {
        boolean isQualified = tokens.peek(1).is(".")
                && tokens.peek(2).isLabel()
                && tokens.peek(3).is("(");
        return tokens.at("left (")
                || tokens.at("right (")
                || (tokens.peek().isName() && (tokens.peek(1).is("(") || isQualified));
    }

    static Term.Call call(Tokens tokens) {
        Token first = tokens.peek();
        tokens.take("pg_catalog .");
        String name = tokens.label().text();
        if (tokens.take(".")) {
            name += "." + tokens.label().text();
        }
        tokens.expect("(");
        Location location = first.location();
        Term.Call special = switch (first.form() == Token.Form.WORD ? first.value() : "") {
            case "extract" -> Term.Call.of(name, extract(tokens), location);
            case "position" -> Term.Call.of(name, position(tokens), location);
            case "substring" -> Term.Call.of(name, substring(tokens), location);
            case "overlay" -> Term.Call.of(name, overlay(tokens), location);
            case "trim" -> trim(tokens, location);
            default -> null;
        };
        if (special == null) {
            return plain(name, tokens, location);
        }
        tokens.expect(")");
        return special;
    }

    private static Term.Call plain(String name, Tokens tokens, Location location) {
        List<Term> arguments = List.of();
        List<Ordering> orderBy = List.of();
        boolean distinct = false;
        if (tokens.at("* )")) {
            arguments = List.of(new Term.Star(List.of(), tokens.next().location()));
        } else if (!tokens.at(")")) {
            distinct = !tokens.take("all") && tokens.take("distinct");
            arguments = tokens.list(CallParser::argument);
            orderBy = TailParser.orderBy(tokens);
        }
        tokens.expect(")");
        tokens.refuse("within group");
        Optional<Term> filter = TermParser.after("filter ( where", tokens);
        if (filter.isPresent()) {
            tokens.expect(")");
        }
        return new Term.Call(name, arguments, distinct, orderBy, filter, WindowParser.over(tokens), location);
    }

    private static Term argument(Tokens tokens) {
        tokens.refuse("variadic");
        if (tokens.peek(1).is("=>")) {
            Name parameter = tokens.name();
            return new Term.Named(
                    parameter.text(), TermParser.after("=>", tokens).orElseThrow(), parameter.location());
        }
        return TermParser.term(tokens);
    }

    private static List<Term> extract(Tokens tokens) {
        Token field = tokens.peek();
        if (!field.isName() && field.form() != Token.Form.STRING) {
            throw field.unexpected();
        }
        tokens.next();
        tokens.expect("from");
        return List.of(new Term.Untyped(field.value(), field.location()), TermParser.term(tokens));
    }

    private static List<Term> position(Tokens tokens) {
        Term sought = TermParser.arithmetic(tokens);
        tokens.expect("in");
        return List.of(TermParser.arithmetic(tokens), sought);
    }

    private static List<Term> substring(Tokens tokens) {
        List<Term> arguments = new ArrayList<>(tokens.list(TermParser::term));
        if (arguments.size() == 1 && tokens.take("similar")) {
            arguments.add(TermParser.term(tokens));
            tokens.expect("escape");
            arguments.add(TermParser.term(tokens));
        } else if (arguments.size() == 1) {
            Location location = tokens.location();
            Optional<Term> length = TermParser.after("for", tokens);
            Optional<Term> start = TermParser.after("from", tokens);
            length = length.or(() -> TermParser.after("for", tokens));
            if (start.isPresent() || length.isPresent()) {
                arguments.add(start.orElse(new Term.Numeral("1", location)));
            }
            length.ifPresent(arguments::add);
        }
        return arguments;
    }

    private static List<Term> overlay(Tokens tokens) {
        List<Term> arguments = new ArrayList<>(tokens.list(TermParser::term));
        if (arguments.size() == 1 && tokens.take("placing")) {
            arguments.add(TermParser.term(tokens));
            tokens.expect("from");
            arguments.add(TermParser.term(tokens));
            TermParser.after("for", tokens).ifPresent(arguments::add);
        }
        return arguments;
    }

    private static Term.Call trim(Tokens tokens, Location location) {
        String name = tokens.take("leading") ? "ltrim" : tokens.take("trailing") ? "rtrim" : "btrim";
        if (name.equals("btrim")) {
            tokens.take("both");
        }
        boolean textComesFirst = tokens.take("from");
        List<Term> arguments = new ArrayList<>(tokens.list(TermParser::term));
        if (!textComesFirst && arguments.size() == 1 && tokens.take("from")) {
            arguments.addAll(0, tokens.list(TermParser::term));
        }
        return Term.Call.of(name, arguments, location);
    }
}
