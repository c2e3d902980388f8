package dev.lockstep.mysql.source.internal.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table's schema history, which the store keeps as its origin: the definition at its snapshot, and each ALTER TABLE
 * that has changed its columns since. Stores keep its text for good. That is a number, a blank, a length, a blank, a
 * statement and a line break for each step, and then the mark.
 *
 * @param replicationMark the server's {@link dev.lockstep.mysql.source.internal.server.ReplicaState#mark} when the
 * table was last known to be right
 */
record DefinitionHistory(List<Step> steps, String replicationMark) {
    private static final Pattern HEAD = Pattern.compile("(\\d+) (\\d+) ");

    /** @param end where it ends in the log, as an {@link BinlogPosition#ordinal} */
    record Step(long end, String sql) {}

    static DefinitionHistory from(String definition, String replicationMark) {
        return new DefinitionHistory(List.of(new Step(0, definition)), replicationMark);
    }

    static DefinitionHistory parse(String text) {
        List<Step> steps = new ArrayList<>();
        Matcher head = HEAD.matcher(text);
        int at = 0;
        while (head.region(at, text.length()).lookingAt()) {
            at = head.end() + Integer.parseInt(head.group(2)) + 1;
            steps.add(new Step(Long.parseLong(head.group(1)), text.substring(head.end(), at - 1)));
        }
        return new DefinitionHistory(steps, text.substring(at));
    }

    /** A step is noted before the position moves past it, so after a crash the stream can bring it again. */
    boolean includes(LoggedStatement statement) {
        return statement.end().ordinal() <= steps.get(steps.size() - 1).end;
    }

    DefinitionHistory then(LoggedStatement alter) {
        return new DefinitionHistory(
                Stream.concat(steps.stream(), Stream.of(new Step(alter.end().ordinal(), alter.sql())))
                        .toList(),
                replicationMark);
    }

    ColumnLayout layoutOf(TypedTable table) {
        ColumnLayout layout = ColumnLayout.of(
                table,
                MySqlTable.read(TokenCursor.of(steps.get(0).sql), table.name().schema()));
        for (Step step : steps.subList(1, steps.size())) {
            layout = AlterTable.apply(layout, MySqlStatement.of(step.sql, null).actions());
        }
        return layout;
    }

    String text() {
        return steps.stream()
                        .map(step -> step.end + " " + step.sql.length() + " " + step.sql + "\n")
                        .collect(joining())
                + replicationMark;
    }
}
