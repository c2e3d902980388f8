package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * A table or partition as it was at some point of the log. The server describes one before its first change in a stream,
 * and again after any change to its catalog entry.
 */
public record SentRelation(long oid, RelationName name, List<SentColumn> columns) {
    static SentRelation read(MessageReader in) {
        long oid = in.getOid();
        RelationName name = in.getRelationName();
        // The replica identity, which the columns' flags tell too.
        in.skip(1);
        List<SentColumn> columns = new ArrayList<>();
        for (int left = in.getShort(); left > 0; left--) {
            boolean identifiesRows = (in.getChar() & 1) == 1;
            columns.add(new SentColumn(in.getString(), identifiesRows, in.getOid(), in.getInt()));
        }
        return new SentRelation(oid, name, List.copyOf(columns));
    }
}
