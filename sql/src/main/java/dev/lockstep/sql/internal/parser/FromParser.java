package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;

/** Reads a FROM clause. A comma binds loosest, and each ON closes the nearest JOIN that still lacks one. */
final class FromParser {
    private static final int MAX_JOINS = 100;
    private static final List<String> JOIN_WORDS =
            List.of("join", "inner", "left", "right", "full", "cross", "natural");

    private final Tokens tokens;
    private int items;

    private FromParser(Tokens tokens) {
        this.tokens = tokens;
    }

    static List<FromItem> list(Tokens tokens) {
        FromParser parser = new FromParser(tokens);
        return tokens.list(rest -> parser.joins());
    }

    private FromItem joins() {
        FromItem left = item();
        while (JOIN_WORDS.stream().anyMatch(tokens::at)) {
            left = join(left);
        }
        return left;
    }

    private FromItem join(FromItem left) {
        boolean cross = tokens.take("cross");
        boolean natural = !cross && tokens.take("natural");
        boolean keepsLeft = !cross && (tokens.at("left") || tokens.at("full"));
        boolean keepsRight = !cross && (tokens.at("right") || tokens.at("full"));
        if (keepsLeft || keepsRight) {
            tokens.next();
            tokens.take("outer");
        } else if (!cross) {
            tokens.take("inner");
        }
        tokens.expect("join");
        FromItem right = cross || natural ? item() : tokens.nested(this::joins);
        Optional<Term> on = Optional.empty();
        List<Name> using = List.of();
        if (!cross && !natural) {
            on = TermParser.after("on", tokens);
            if (on.isEmpty() && !tokens.take("using")) {
                throw right.location().error(ErrorCode.SQL_SYNTAX, "JOIN needs ON or USING");
            }
            using = on.isEmpty() ? tokens.names() : using;
            if (on.isEmpty() && tokens.at("as")) {
                throw tokens.location().unsupported("an alias after USING");
            }
        }
        return new FromItem.Joined(keepsLeft, keepsRight, left, right, on, using, natural, right.location());
    }

    private FromItem item() {
        FromItem item = withoutAlias();
        if (tokens.take("as") || tokens.peek().isName()) {
            refuseColumnTypes(item);
            Name alias = tokens.name();
            refuseColumnTypes(item);
            item = new FromItem.Aliased(item, alias, tokens.at("(") ? tokens.names() : List.of(), item.location());
        }
        tokens.refuse("tablesample");
        return item;
    }

    /** As in {@code jsonb_to_record(body) AS r (id int)}. */
    private void refuseColumnTypes(FromItem item) {
        if (item instanceof FromItem.Function
                && tokens.at("(")
                && tokens.peek(2).isLabel()) {
            throw tokens.location().unsupported("a function with a list of column types");
        }
    }

    private FromItem withoutAlias() {
        Location location = tokens.location();
        boolean lateral = tokens.take("lateral");
        boolean isQuery = ParenthesisLookahead.atQuery(tokens);
        if (!isQuery && !lateral && tokens.take("(")) {
            FromItem inner = joins();
            if (!(inner instanceof FromItem.Joined)) {
                throw tokens.peek().unexpected();
            }
            tokens.expect(")");
            return inner;
        }
        location.checkLimit("joins in one FROM", items++, MAX_JOINS);
        if (isQuery) {
            return new FromItem.Subquery(QueryParser.parenthesized(tokens), lateral, location);
        }
        tokens.refuse("rows from", "only");
        if (atOperatorCall()) {
            return operatorCall(location);
        } else if (lateral || CallParser.isNext(tokens)) {
            return new FromItem.Function(CallParser.call(tokens), tokens.take("with ordinality"), location);
        }
        return table(tokens);
    }

    private boolean atOperatorCall() {
        Tokens ahead = tokens.copy();
        return !ahead.atEnd() && ahead.next().isName() && ahead.at("( table");
    }

    private FromItem operatorCall(Location location) {
        String name = tokens.name().text();
        tokens.expect("( table");
        Location place = tokens.location();
        FromItem input =
                tokens.at("(") ? new FromItem.Subquery(QueryParser.parenthesized(tokens), false, place) : table(tokens);
        tokens.expect(")");
        return new FromItem.OperatorCall(name, input, location);
    }

    static FromItem table(Tokens tokens) {
        Location location = tokens.location();
        RelationName name = tokens.relationName();
        if (tokens.at(".")) {
            throw location.unsupported("a database in a table's name");
        }
        return new FromItem.Named(name, location);
    }
}
