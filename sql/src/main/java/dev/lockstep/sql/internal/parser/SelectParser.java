package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads one SELECT, up to its WINDOW clause. */
final class SelectParser {
    /** Words that are not reserved, and still name a result column only after AS. */
    private static final Set<String> NEED_AS = Set.of(
            "char",
            "character",
            "day",
            "filter",
            "hour",
            "minute",
            "month",
            "over",
            "precision",
            "second",
            "varying",
            "within",
            "without",
            "year");

    private static final List<String> AFTER_ITEMS = List.of(
            "from",
            "where",
            "group",
            "having",
            "window",
            "union",
            "intersect",
            "except",
            "order",
            "limit",
            "offset",
            ")");

    private SelectParser() {}

    static QuerySyntax select(Tokens tokens) {
        Location location = tokens.location();
        if (tokens.take("table")) {
            return QuerySyntax.Select.everything(List.of(FromParser.table(tokens)), location);
        }
        tokens.expect("select");
        boolean distinct = !tokens.take("all") && tokens.take("distinct");
        List<Term> distinctOn = distinct && tokens.take("on") ? TermParser.parenthesizedList(tokens) : List.of();
        boolean hasItems = distinct || !(tokens.atEnd() || AFTER_ITEMS.stream().anyMatch(tokens::at));
        List<QuerySyntax.Item> items = hasItems ? tokens.list(SelectParser::item) : List.of();
        tokens.refuse("into");
        return new QuerySyntax.Select(
                distinct && distinctOn.isEmpty(),
                distinctOn,
                items,
                tokens.take("from") ? FromParser.list(tokens) : List.of(),
                TermParser.after("where", tokens),
                GroupByParser.groupBy(tokens),
                TermParser.after("having", tokens),
                WindowParser.definitions(tokens),
                location);
    }

    private static QuerySyntax.Item item(Tokens tokens) {
        if (tokens.at("*")) {
            return new QuerySyntax.Item(new Term.Star(List.of(), tokens.next().location()), Optional.empty());
        }
        Term term = TermParser.term(tokens);
        boolean hasAlias =
                tokens.take("as") || (tokens.peek().isName() && NEED_AS.stream().noneMatch(tokens::at));
        return new QuerySyntax.Item(term, hasAlias ? Optional.of(tokens.label()) : Optional.empty());
    }
}
