package dev.lockstep.postgres.source.internal.row;

/** The texts that the server sent for one row, as ranges of the bytes in which they came. */
public final class SentRow {
    private static final byte[] NO_TEXT = {};
    private static final int NULL = -1;
    private static final int UNCHANGED = -2;

    private final byte[][] arrays;
    private final int[] starts;
    /** Where each text ends, or why there is none. */
    private final int[] ends;

    public SentRow(int columns) {
        arrays = new byte[columns][];
        starts = new int[columns];
        ends = new int[columns];
    }

    public void setText(int column, byte[] array, int start, int end) {
        arrays[column] = array;
        starts[column] = start;
        ends[column] = end;
    }

    public void setNull(int column) {
        setText(column, NO_TEXT, 0, NULL);
    }

    /** Says that an update left a large value as it was, and that the server did not send it. */
    public void setUnchanged(int column) {
        setText(column, NO_TEXT, 0, UNCHANGED);
    }

    /** Takes each unchanged value from the old row, where that has it. A large key value comes only there. */
    public void fillUnchangedFrom(SentRow old) {
        for (int i = 0; i < ends.length; i++) {
            if (isUnchanged(i) && !old.isNull(i)) {
                setText(i, old.arrays[i], old.starts[i], old.ends[i]);
            }
        }
    }

    boolean isNull(int column) {
        return ends[column] == NULL;
    }

    boolean isUnchanged(int column) {
        return ends[column] == UNCHANGED;
    }

    byte[] array(int column) {
        return arrays[column];
    }

    int start(int column) {
        return starts[column];
    }

    int end(int column) {
        return ends[column];
    }
}
