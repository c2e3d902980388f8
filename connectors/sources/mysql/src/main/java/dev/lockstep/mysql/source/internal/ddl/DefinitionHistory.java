package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The origin that earlier releases have left in stores: the definition at the table's snapshot, and each ALTER TABLE that has changed
 * its columns since. Its text is a number, a blank, a length, a blank, a statement and a line break for each step, and then the mark.
 */
record DefinitionHistory(List<Step> steps, String replicationMark) {
    private static final Pattern HEAD = Pattern.compile("(\\d+) (\\d+) ");

    /** @param end where it ends in the log, as an {@link BinlogPosition#ordinal} */
    record Step(long end, String sql) {}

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

    /** The origin at a place in the log. The partitions are unknown, since their changes were not noted. */
    MySqlOrigin replay(TypedTable table, long ordinal) {
        MySqlTable definition =
                MySqlTable.read(TokenCursor.of(steps.get(0).sql), table.name().schema());
        Renames renames = Renames.none(table.name());
        for (Step step : steps.subList(1, steps.size())) {
            if (step.end <= ordinal) {
                MySqlStatement statement = MySqlStatement.of(step.sql, null);
                definition = AlterTable.apply(definition, statement.actions(), TypeChanges.IN_ANY_MODE)
                        .table();
                renames = renames.after(
                        statement.actions(), table.relation().schema().names(), 0);
            }
        }
        return new MySqlOrigin(definition, Optional.empty(), renames, "", replicationMark);
    }
}
