package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Relation;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the catalog said of a table at its snapshot, by numbers that outlive names. Stores keep its text for good, as in
 * {@code postgres1 16384 16402 16384 1:0:23:-1:740:0 2:1:25:-1:740:0}: the format, then the components in order.
 *
 * @param membership the OID of the table's entry in the publication, which is new each time that it is added
 * @param file the table's file node, which is new each time that it is rewritten
 * @param columns one for each of the store's columns
 */
record Origin(long table, long membership, long file, List<Mark> columns) {
    private static final String FORMAT = "postgres1";
    private static final Pattern TEXT = Pattern.compile(FORMAT + " (\\d+) (\\d+) (\\d+)((?: [-:\\d]+)*+)");

    /**
     * One column.
     *
     * @param number its attnum, or 0 if the source lacked it
     * @param place its index among the streamed columns, or {@link Drift#NOT_SENT}
     * @param stamp see {@link TableDefinition.Attribute}
     * @param newestLabel the highest OID among its enum's labels, or 0. It tells labels that were added since.
     */
    record Mark(int number, int place, long type, int modifier, long stamp, long newestLabel) {
        private static final Mark ABSENT = new Mark(0, Drift.NOT_SENT, 0, -1, 0, 0);

        private static Mark parse(String text) {
            long[] parts =
                    Stream.of(text.split(":", -1)).mapToLong(Long::parseLong).toArray();
            return new Mark((int) parts[0], (int) parts[1], parts[2], (int) parts[3], parts[4], parts[5]);
        }

        boolean isGenerated() {
            return number != 0 && place == Drift.NOT_SENT;
        }

        private String text() {
            return number + ":" + place + ":" + type + ":" + modifier + ":" + stamp + ":" + newestLabel;
        }
    }

    /** Finds the store's columns by name, for the last time. */
    static Origin note(Relation stored, TableDefinition table, long membership) {
        List<Mark> columns = stored.schema().names().stream()
                .map(name -> table.attributes().stream()
                        .filter(attribute -> attribute.column().name().equals(name))
                        .map(attribute -> new Mark(
                                attribute.number(),
                                table.placeOf(attribute.number()),
                                attribute.type(),
                                attribute.modifier(),
                                attribute.stamp(),
                                attribute.newestLabel()))
                        .findFirst()
                        .orElse(Mark.ABSENT))
                .toList();
        return new Origin(table.oid(), membership, table.file(), columns);
    }

    static Origin of(SourceTable table) {
        Matcher parts = TEXT.matcher(table.origin());
        if (!parts.matches()) {
            throw table.origin().startsWith("postgres")
                    ? ErrorCode.STORE_FORMAT_NEWER.error("a later release took the snapshot of " + table.name())
                    : ErrorCode.SOURCE_MISMATCH.error(table.name() + " was not copied from a PostgreSQL database");
        }
        return new Origin(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                Stream.of(parts.group(4).split(" ", -1))
                        .skip(1)
                        .map(Mark::parse)
                        .toList());
    }

    /** Whether both mean the same columns of the same table, which has been published all the while. */
    boolean continues(Origin earlier) {
        return table == earlier.table
                && membership == earlier.membership
                && numbers().equals(earlier.numbers());
    }

    private List<Integer> numbers() {
        return columns.stream().map(Mark::number).toList();
    }

    String text() {
        return FORMAT + " " + table + " " + membership + " " + file
                + columns.stream().map(column -> " " + column.text()).collect(joining());
    }
}
