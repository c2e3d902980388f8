package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog said of a table at its snapshot, by numbers that outlive names. Stores keep its text for good, as in
 * {@code postgres3 16384 16402 16384 1:0:23:-1:740:0 | 16390:741 | shop_changes | 738 16390:16390:0}: the format, then the
 * components in order. The format {@code postgres1} ends after the columns, and {@code postgres2} after the publication.
 * The partitions, the files and the stamps move on as later changes are found harmless.
 *
 * @param membership see {@link Publication#membershipOf}
 * @param file see {@link TableDefinition#file}. It stands in for the files in the older formats.
 * @param columns one for each of the store's columns
 * @param partitions by OID, the stamp of each partition that may have rows in the store
 * @param publication its name, unless it is Lockstep's own
 * @param publicationStamp see {@link Publication#stampOf}
 * @param files by the OID of the table or of each partition
 */
public record TableOrigin(
        long table,
        long membership,
        long file,
        List<ColumnOrigin> columns,
        Map<Long, Long> partitions,
        Optional<String> publication,
        long publicationStamp,
        Map<Long, DataFile.Place> files) {
    /** The stamp of a partition that has sent changes, but may have had rows before it was attached. */
    public static final long UNCOUNTED = 0;

    /** A stamp that an older format does not have. */
    public static final long UNKNOWN = 0;

    private static final Pattern TEXT = Pattern.compile("postgres[123] (\\d+) (\\d+) (\\d+)((?: [-:\\d]+)*+)"
            + "(?: \\|((?: \\d+:\\d+)*+) \\| (\\S*)(?: \\| (\\d+)((?: \\d+:\\d+:\\d+)*+))?)?");

    /**
     * One column.
     *
     * @param number its attnum, or 0 if the source lacked it
     * @param place its index among the streamed columns, or {@link TableDefinition#NOT_SENT}
     * @param stamp see {@link TableDefinition.Attribute}
     * @param newestLabel the highest OID among the labels that the store knows of its enum, or 0. It tells labels that were added since.
     */
    public record ColumnOrigin(int number, int place, long type, int modifier, long stamp, long newestLabel) {
        private static final ColumnOrigin ABSENT = new ColumnOrigin(0, TableDefinition.NOT_SENT, 0, -1, 0, 0);

        private static ColumnOrigin parse(String text) {
            long[] parts = numbersOf(text);
            return new ColumnOrigin((int) parts[0], (int) parts[1], parts[2], (int) parts[3], parts[4], parts[5]);
        }

        public boolean isGenerated() {
            return number != 0 && place == TableDefinition.NOT_SENT;
        }

        private ColumnOrigin stamped(long newStamp) {
            return new ColumnOrigin(number, place, type, modifier, newStamp, newestLabel);
        }

        private String text() {
            return number + ":" + place + ":" + type + ":" + modifier + ":" + stamp + ":" + newestLabel;
        }
    }

    /** Records a table at its snapshot. Columns are matched by name only here, and by number from then on. */
    public static TableOrigin capture(TypedTable wanted, TableDefinition table, Publication publication) {
        List<Column> stored = wanted.relation().schema().columns();
        List<ColumnOrigin> columns = IntStream.range(0, stored.size())
                .mapToObj(index -> find(wanted, index, table)
                        .map(attribute -> new ColumnOrigin(
                                attribute.number(),
                                table.placeOf(attribute.number()),
                                attribute.type(),
                                attribute.modifier(),
                                attribute.stamp(),
                                attribute.newestOf(
                                        stored.get(index).type().scalar().labels())))
                        .orElse(ColumnOrigin.ABSENT))
                .toList();
        Map<Long, Long> partitions =
                table.partitions().stream().collect(Collectors.toMap(Partition::oid, Partition::stamp));
        return new TableOrigin(
                table.oid(),
                publication.membershipOf(table),
                table.file(),
                columns,
                partitions,
                publication.given(),
                publication.stampOf(table),
                placesOf(table));
    }

    /** A wanted table's column goes by its name or, if an earlier snapshot knew it and it was renamed since, its number. */
    public static Optional<TableDefinition.Attribute> find(TypedTable wanted, int column, TableDefinition table) {
        return table.attribute(wanted.relation().schema().names().get(column))
                .or(() -> Optional.of(wanted)
                        .filter(known -> !known.origin().isEmpty())
                        .map(TableOrigin::of)
                        .filter(earlier -> earlier.table == table.oid())
                        .flatMap(earlier ->
                                table.attribute(earlier.columns.get(column).number())));
    }

    private static Map<Long, DataFile.Place> placesOf(TableDefinition table) {
        return table.files().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, file -> file.getValue().place()));
    }

    public static TableOrigin of(TypedTable table) {
        Matcher parts = TEXT.matcher(table.origin());
        if (!parts.matches()) {
            throw table.origin().startsWith("postgres")
                    ? ErrorCode.STORE_FORMAT_NEWER.error("a later release took the snapshot of " + table.name())
                    : ErrorCode.SOURCE_MISMATCH.error(table.name() + " was not copied from a PostgreSQL database");
        }
        return new TableOrigin(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                words(parts.group(4)).map(ColumnOrigin::parse).toList(),
                words(parts.group(5))
                        .map(TableOrigin::numbersOf)
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])),
                Optional.ofNullable(parts.group(6)).filter(name -> !name.isEmpty()),
                parts.group(7) == null ? UNKNOWN : Long.parseLong(parts.group(7)),
                words(parts.group(8))
                        .map(TableOrigin::numbersOf)
                        .collect(Collectors.toMap(file -> file[0], file -> new DataFile.Place(file[1], file[2]))));
    }

    private static Stream<String> words(@Nullable String eachAfterASpace) {
        return Stream.of(Objects.requireNonNullElse(eachAfterASpace, "").split(" ", -1))
                .skip(1);
    }

    private static long[] numbersOf(String word) {
        return Stream.of(word.split(":", -1)).mapToLong(Long::parseLong).toArray();
    }

    public TableOrigin with(Map<Long, Long> newPartitions) {
        return new TableOrigin(table, membership, file, columns, newPartitions, publication, publicationStamp, files);
    }

    /** With the files and the columns' stamps of a definition in which no rows have changed silently. */
    public TableOrigin updatedTo(TableDefinition now) {
        List<ColumnOrigin> marks = columns.stream()
                .map(mark -> now.attribute(mark.number())
                        .map(column -> mark.stamped(column.stamp()))
                        .orElse(mark))
                .toList();
        return new TableOrigin(
                table, membership, now.file(), marks, partitions, publication, publicationStamp, placesOf(now));
    }

    public TableOrigin stamped(long stamp) {
        return new TableOrigin(table, membership, file, columns, partitions, publication, stamp, files);
    }

    /** The last file node that is known to be harmless. A table's first is its OID. */
    public long nodeOf(long sender) {
        DataFile.Place known = files.get(sender);
        return known != null ? known.node() : sender == table ? file : sender;
    }

    /** Whether both stem from one snapshot, although partitions, files and stamps may have been updated since. */
    public boolean isOfSameSnapshot(TableOrigin other) {
        return table == other.table
                && membership == other.membership
                && unstamped().equals(other.unstamped());
    }

    private List<ColumnOrigin> unstamped() {
        return columns.stream().map(mark -> mark.stamped(UNKNOWN)).toList();
    }

    /** The OIDs that its events carry: its own, and those of its partitions. */
    public Set<Long> senders() {
        return Stream.concat(Stream.of(table), partitions.keySet().stream()).collect(Collectors.toSet());
    }

    /** Whether both mean the same columns of the same table, which has been published all the while. */
    public boolean continues(TableOrigin earlier) {
        return table == earlier.table
                && membership == earlier.membership
                && publicationStamp == earlier.publicationStamp
                && numbers().equals(earlier.numbers());
    }

    private List<Integer> numbers() {
        return columns.stream().map(ColumnOrigin::number).toList();
    }

    public String text() {
        StringBuilder text = new StringBuilder("postgres3 " + table + " " + membership + " " + file);
        columns.forEach(column -> text.append(" " + column.text()));
        text.append(" |");
        new TreeMap<>(partitions).forEach((oid, stamp) -> text.append(" " + oid + ":" + stamp));
        text.append(" | " + publication.orElse("") + " | " + publicationStamp);
        new TreeMap<>(files)
                .forEach((oid, place) -> text.append(" " + oid + ":" + place.node() + ":" + place.tablespace()));
        return text.toString();
    }
}
