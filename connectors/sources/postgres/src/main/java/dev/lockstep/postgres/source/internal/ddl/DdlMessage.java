package dev.lockstep.postgres.source.internal.ddl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.stream.LogicalMessage;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a message of the {@link DdlTrigger} says of one table. Its words are {@code t16384} for a table that was created, altered
 * or dropped, {@code t16384:16390} for one that has gained a descendant, {@code u16390} for one that was made logged or
 * unlogged, and {@code *} for DDL that may concern any table. Any role can write such a message, so one can only ever bring a
 * repair forward or cause one.
 *
 * @param attached the descendants that it has gained
 * @param unlogged the table or those of its partitions that were made logged or unlogged
 */
record DdlMessage(long lsn, Set<Long> attached, Set<Long> unlogged) {
    /** Stands for DDL that the stream has reached, but of which no message has come. */
    static final DdlMessage NONE = new DdlMessage(0, Set.of(), Set.of());

    private static final Pattern WORD = Pattern.compile("\\*|([tu])(\\d{1,10})(?::(\\d{1,10}))?");

    /** It is empty if the message does not concern the table. */
    static Optional<DdlMessage> about(TableOrigin table, LogicalMessage message) {
        Set<Long> senders = table.senders();
        DdlMessage read = new DdlMessage(message.lsn(), new HashSet<>(), new HashSet<>());
        boolean concernsTable = false;
        for (Matcher word = WORD.matcher(new String(message.content(), US_ASCII)); word.find(); ) {
            if (word.group(1) == null) {
                concernsTable = true;
            } else if (senders.contains(Long.parseLong(word.group(2)))) {
                concernsTable = true;
                if (word.group(1).equals("u")) {
                    read.unlogged.add(Long.parseLong(word.group(2)));
                } else if (word.group(3) != null) {
                    read.attached.add(Long.parseLong(word.group(3)));
                }
            }
        }
        return concernsTable ? Optional.of(read) : Optional.empty();
    }
}
