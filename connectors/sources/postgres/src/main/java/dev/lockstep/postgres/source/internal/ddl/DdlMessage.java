package dev.lockstep.postgres.source.internal.ddl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.StoredColumn;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.stream.LogicalMessage;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a message of the {@link DdlTrigger} says of one table. Any role can write such a message, so one can only ever bring a
 * repair forward or cause one. Its words are:
 *
 * <ul>
 *   <li>{@code t16384}, for a table that was created, renamed or dropped, or altered while it has a parent or children;
 *   <li>{@code t16384:16390}, for one that has gained a descendant;
 *   <li>{@code c16384:2}, for a column that was added, altered or dropped;
 *   <li>{@code u16390}, for a table that was made logged or unlogged;
 *   <li>{@code *}, for DDL that may concern any table.
 * </ul>
 *
 * <p>Other DDL has no word. It changes no row, and if it changes the key, the stream shows that before a row can be misplaced.
 *
 * @param attached the descendants that it has gained
 * @param unlogged the table or those of its partitions that were made logged or unlogged
 */
record DdlMessage(long lsn, Set<Long> attached, Set<Long> unlogged) {
    /** Stands for DDL that the stream has reached, but of which no message has come. */
    static final DdlMessage NONE = new DdlMessage(0, Set.of(), Set.of());

    private static final Pattern WORD = Pattern.compile("\\*|([ctu])(\\d{1,10})(?::(\\d{1,10}))?");

    /** It is empty if the message does not concern the table. */
    static Optional<DdlMessage> about(TypedTable table, LogicalMessage message) {
        Set<Long> senders = TableOrigin.of(table).senders();
        DdlMessage read = new DdlMessage(message.lsn(), new HashSet<>(), new HashSet<>());
        boolean concernsTable = false;
        for (Matcher word = WORD.matcher(new String(message.content(), US_ASCII)); word.find(); ) {
            String kind = word.group(1);
            String detail = word.group(3);
            if (kind == null) {
                concernsTable = true;
            } else if (senders.contains(Long.parseLong(word.group(2)))) {
                concernsTable |= !kind.equals("c") || (detail != null && matters(table, Long.parseLong(detail)));
                if (kind.equals("u")) {
                    read.unlogged.add(Long.parseLong(word.group(2)));
                } else if (kind.equals("t") && detail != null) {
                    read.attached.add(Long.parseLong(detail));
                }
            }
        }
        return concernsTable ? Optional.of(read) : Optional.empty();
    }

    /** Any column may take a name that a kept one has given up, and each partition numbers its columns in its own way. */
    private static boolean matters(TypedTable table, long number) {
        return table.relation().isPartitioned()
                || StoredColumn.allOf(table).stream()
                        .filter(StoredColumn::isKept)
                        .anyMatch(column -> column.origin().number() == number
                                || column.isAltered()
                                || !column.origin().formerNames().isEmpty());
    }
}
