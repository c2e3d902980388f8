package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.WindowSyntax;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads windows and their frames. */
final class WindowParser {
    private static final List<WindowSyntax.Unit> UNITS = List.of(WindowSyntax.Unit.values());
    private static final List<String> CLAUSES = List.of("partition", "rows", "range", "groups");
    private static final WindowSyntax.Edge CURRENT_ROW =
            new WindowSyntax.Edge(WindowSyntax.Reach.CURRENT_ROW, Optional.empty());

    private static final int MAX_DEFINITIONS = 100;

    private WindowParser() {}

    /** The WINDOW clause, in written order. */
    static Map<String, WindowSyntax> definitions(Tokens tokens) {
        Map<String, WindowSyntax> windows = new LinkedHashMap<>();
        for (boolean more = tokens.take("window"); more; more = tokens.take(",")) {
            Name name = tokens.name();
            name.location().checkLimit("windows in one WINDOW clause", windows.size() + 1, MAX_DEFINITIONS);
            tokens.expect("as");
            if (windows.put(name.text(), window(tokens)) != null) {
                throw name.location().error(ErrorCode.SQL_AMBIGUOUS_NAME, "WINDOW defines " + name + " twice");
            }
        }
        return windows;
    }

    static Optional<WindowSyntax> over(Tokens tokens) {
        if (!tokens.take("over")) {
            return Optional.empty();
        } else if (tokens.at("(")) {
            return Optional.of(window(tokens));
        }
        Name name = tokens.name();
        return Optional.of(
                new WindowSyntax(Optional.of(name), true, List.of(), List.of(), Optional.empty(), name.location()));
    }

    private static WindowSyntax window(Tokens tokens) {
        Location location = tokens.location();
        tokens.expect("(");
        boolean hasBase = tokens.peek().isName() && CLAUSES.stream().noneMatch(tokens::at);
        WindowSyntax window = new WindowSyntax(
                hasBase ? Optional.of(tokens.name()) : Optional.empty(),
                false,
                tokens.take("partition by") ? tokens.list(TermParser::term) : List.of(),
                TailParser.orderBy(tokens),
                tokens.takeOneOf(UNITS).map(unit -> frame(unit, tokens)),
                location);
        tokens.expect(")");
        return window;
    }

    private static WindowSyntax.Frame frame(WindowSyntax.Unit unit, Tokens tokens) {
        Location location = tokens.location();
        boolean hasEnd = tokens.take("between");
        WindowSyntax.Edge start = edge(tokens);
        if (hasEnd) {
            tokens.expect("and");
        }
        WindowSyntax.Edge end = hasEnd ? edge(tokens) : CURRENT_ROW;
        if (start.reach().compareTo(end.reach()) > 0
                || start.reach() == WindowSyntax.Reach.UNBOUNDED_FOLLOWING
                || end.reach() == WindowSyntax.Reach.UNBOUNDED_PRECEDING) {
            throw location.invalid("the frame cannot end before it starts");
        }
        if (!tokens.take("exclude no others")) {
            tokens.refuse("exclude");
        }
        return new WindowSyntax.Frame(unit, start, end);
    }

    private static WindowSyntax.Edge edge(Tokens tokens) {
        if (tokens.take("current row")) {
            return CURRENT_ROW;
        } else if (tokens.take("unbounded preceding")) {
            return new WindowSyntax.Edge(WindowSyntax.Reach.UNBOUNDED_PRECEDING, Optional.empty());
        } else if (tokens.take("unbounded following")) {
            return new WindowSyntax.Edge(WindowSyntax.Reach.UNBOUNDED_FOLLOWING, Optional.empty());
        }
        Optional<Term> offset = Optional.of(TermParser.term(tokens));
        WindowSyntax.Reach reach = tokens.takeOneOf(List.of(WindowSyntax.Reach.PRECEDING, WindowSyntax.Reach.FOLLOWING))
                .orElseThrow(tokens.peek()::unexpected);
        return new WindowSyntax.Edge(reach, offset);
    }
}
