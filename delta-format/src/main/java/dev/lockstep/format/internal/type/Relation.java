package dev.lockstep.format.internal.type;

/** A table or a view: something that a query can read. */
public record Relation(RelationName name, Schema schema) {
    /** The last column of a partitioned table, which no query sees. It holds the number of a row's partition, as text. */
    public static final Column PARTITION = new Column("tableoid", Type.other("oid"), false);

    public boolean isPartitioned() {
        return schema.columns().contains(PARTITION);
    }
}
