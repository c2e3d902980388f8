package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Relation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the catalog said of a table at its snapshot, by numbers that outlive names. Stores keep its text for good, as in
 * {@code postgres1 16384 16402 16384 1:0:23:-1:740:0 2:1:25:-1:740:0}: the format, then the components in order.
 * The format {@code postgres2} goes on with the last two, as in {@code ... | 16390:741 16395:0 | shop_changes}.
 *
 * @param membership see {@link Publication#membershipOf}
 * @param file the table's file node, which is new each time that it is rewritten
 * @param columns one for each of the store's columns
 * @param partitions by OID, the stamp of each partition that may have rows in the store. These alone change later.
 * @param publication its name, unless it is Lockstep's own
 */
record Origin(
        long table,
        long membership,
        long file,
        List<Mark> columns,
        Map<Long, Long> partitions,
        Optional<String> publication) {
    /** The stamp of a partition that has sent changes, but may have had rows before it was attached. */
    static final long UNCOUNTED = 0;

    private static final Pattern TEXT =
            Pattern.compile("postgres[12] (\\d+) (\\d+) (\\d+)((?: [-:\\d]+)*+)(?: \\|((?: \\d+:\\d+)*+) \\| (.*))?");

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
    static Origin note(Relation stored, TableDefinition table, Publication publication) {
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
        Map<Long, Long> partitions =
                table.partitions().stream().collect(Collectors.toMap(Partition::oid, Partition::stamp));
        return new Origin(
                table.oid(), publication.membershipOf(table), table.file(), columns, partitions, publication.given());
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
                words(parts.group(4)).map(Mark::parse).toList(),
                words(Objects.requireNonNullElse(parts.group(5), ""))
                        .map(pair -> pair.split(":", 2))
                        .collect(Collectors.toMap(pair -> Long.parseLong(pair[0]), pair -> Long.parseLong(pair[1]))),
                Optional.ofNullable(parts.group(6)).filter(name -> !name.isEmpty()));
    }

    private static Stream<String> words(String eachAfterASpace) {
        return Stream.of(eachAfterASpace.split(" ", -1)).skip(1);
    }

    Origin with(Map<Long, Long> newPartitions) {
        return new Origin(table, membership, file, columns, newPartitions, publication);
    }

    /** Whether both are of one snapshot, whatever partitions have come and gone since. */
    boolean isOfSameSnapshot(Origin other) {
        return with(other.partitions).equals(other);
    }

    /** The OIDs under which its changes come. */
    Set<Long> senders() {
        return Stream.concat(Stream.of(table), partitions.keySet().stream()).collect(Collectors.toSet());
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
        String first = table + " " + membership + " " + file
                + columns.stream().map(column -> " " + column.text()).collect(joining());
        if (partitions.isEmpty() && publication.isEmpty()) {
            return "postgres1 " + first;
        }
        String stamps = new TreeMap<>(partitions)
                .entrySet().stream()
                        .map(entry -> " " + entry.getKey() + ":" + entry.getValue())
                        .collect(joining());
        return "postgres2 " + first + " |" + stamps + " | " + publication.orElse("");
    }
}
