package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Arrays;
import java.util.HashMap;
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
import org.jspecify.annotations.Nullable;

/**
 * What the catalog said of a table when its stored rows were last known to be right, by numbers that outlive names. Stores
 * keep its text for good, as in {@code postgres5 16384 16402 16384 1:0:23:-1:740:0:-91:0:0 | 16390:741 | shop | 738
 * 16390:16390:0:0 | 740 -17 740 0 0 518 | | 0 | 2200:public 16384:orders 740 1/1:id}: the format, then the components in order, and
 * last the former children and the trails. The format {@code postgres1} ends after the columns, {@code postgres2} after the
 * publication, {@code postgres3} after the files, and {@code postgres4} after the partitions' entries.
 *
 * @param membership see {@link Publication#membershipOf}
 * @param file see {@link TableDefinition#file}. It stands in for the files in the older formats.
 * @param columns one for each of the store's columns
 * @param partitions by OID, the stamp of each partition that may have rows in the store
 * @param publication its name, unless it is Lockstep's own
 * @param publicationStamp see {@link Publication#stampOf}
 * @param files by the OID of the table or of each partition
 * @param trigger see {@link DdlTrigger#stamp}
 * @param partitionEntries see {@link Publication#partitionEntriesOf}. One that is yet to be recorded is {@link #UNKNOWN}.
 */
public record TableOrigin(
        long table,
        long membership,
        long file,
        List<ColumnOrigin> columns,
        Map<Long, Long> partitions,
        Optional<String> publication,
        long publicationStamp,
        Map<Long, DataFile.Place> files,
        Traces traces,
        long trigger,
        Map<Long, Long> partitionEntries) {
    /** The stamp of a partition that has sent changes, but may have had rows before it was attached. */
    public static final long UNCOUNTED = 0;

    /** A stamp that an older format does not have. */
    public static final long UNKNOWN = 0;

    private static final Pattern TEXT = Pattern.compile("postgres[1-5] (\\d+) (\\d+) (\\d+)((?: [-\\d][^ |]*+)*+)"
            + "(?: \\|((?: \\d+:\\d+)*+) \\| (\\S*)(?: \\| (\\d+)((?: [:\\d]++)*+)(?: \\|((?: -?\\d+){5,6}) \\|((?: \\d+:\\d+)*+)"
            + "(?: \\| (\\d+)((?: \\d+:\\d+)*+) \\|((?: \\S++)*+))?)?)?)?");

    /**
     * What shows DDL on the table as a whole, as the {@link TableDefinition} has it.
     *
     * @param trails empty in the older formats
     */
    public record Traces(
            CatalogStamp rowType,
            long columnsStamp,
            boolean hasHadChildren,
            long schemaStamp,
            FormerChildren formerChildren,
            Optional<NameTrails> trails) {
        private static final Traces UNKNOWN = new Traces(
                CatalogStamp.UNKNOWN,
                TableOrigin.UNKNOWN,
                true,
                TableOrigin.UNKNOWN,
                FormerChildren.NONE,
                Optional.empty());

        private static Traces of(TableDefinition table) {
            return new Traces(
                    table.rowType(),
                    table.columnsStamp(),
                    table.hasHadChildren(),
                    table.schemaStamp(),
                    FormerChildren.NONE,
                    Optional.empty());
        }

        private Traces with(FormerChildren children, Optional<NameTrails> newTrails) {
            return new Traces(rowType, columnsStamp, hasHadChildren, schemaStamp, children, newTrails);
        }
    }

    static TableOrigin capture(
            TableDefinition table, List<ColumnOrigin> columns, Publication publication, long trigger) {
        return new TableOrigin(
                table.oid(),
                publication.membershipOf(table),
                table.file(),
                columns,
                table.partitions().stream().collect(Collectors.toMap(Partition::oid, Partition::stamp)),
                publication.given(),
                publication.stampOf(table),
                placesOf(table),
                Traces.of(table),
                trigger,
                publication.partitionEntriesOf(table));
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
        boolean isLatest = parts.group(11) != null;
        long[] last = words(parts.group(9)).mapToLong(Long::parseLong).toArray();
        return new TableOrigin(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                words(parts.group(4)).map(ColumnOrigin::parse).toList(),
                pairs(parts.group(5)),
                Optional.ofNullable(parts.group(6)).filter(name -> !name.isEmpty()),
                parts.group(7) == null ? UNKNOWN : Long.parseLong(parts.group(7)),
                words(parts.group(8))
                        .map(file -> Arrays.copyOf(numbersOf(file), 4))
                        .collect(Collectors.toMap(
                                file -> file[0], file -> new DataFile.Place(file[1], file[2], file[3]))),
                last.length == 0
                        ? Traces.UNKNOWN
                        : new Traces(
                                new CatalogStamp(last[0], last[1]),
                                last[2],
                                last[3] == 1,
                                isLatest ? last[5] : UNKNOWN,
                                isLatest
                                        ? new FormerChildren(pairs(parts.group(12)), Long.parseLong(parts.group(11)))
                                        : FormerChildren.NONE,
                                Optional.of(words(parts.group(13)).toList())
                                        .filter(words -> !words.isEmpty())
                                        .map(NameTrails::parse)),
                last.length == 0 ? DdlTrigger.ABSENT : last[4],
                pairs(parts.group(10)));
    }

    /** Parses only the columns, since a decoder needs them for each of what may be thousands of partitions. */
    static List<ColumnOrigin> columnsOf(TypedTable table) {
        int end = table.origin().indexOf(" |");
        return of(end < 0 ? table : table.withOrigin(table.origin().substring(0, end))).columns;
    }

    private static Map<Long, Long> pairs(@Nullable String text) {
        return words(text).map(TableOrigin::numbersOf).collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    private static Stream<String> words(@Nullable String eachAfterASpace) {
        return Stream.of(Objects.requireNonNullElse(eachAfterASpace, "").split(" ", -1))
                .skip(1);
    }

    private static long[] numbersOf(String word) {
        return Stream.of(word.split(":", -1)).mapToLong(Long::parseLong).toArray();
    }

    public TableOrigin with(Map<Long, Long> newPartitions) {
        return new TableOrigin(
                table,
                membership,
                file,
                columns,
                newPartitions,
                publication,
                publicationStamp,
                files,
                traces,
                trigger,
                partitionEntries);
    }

    public TableOrigin with(FormerChildren children) {
        return with(traces.with(children, traces.trails));
    }

    TableOrigin with(NameTrails trails) {
        return with(traces.with(traces.formerChildren, Optional.of(trails)));
    }

    private TableOrigin with(Traces newTraces) {
        return new TableOrigin(
                table,
                membership,
                file,
                columns,
                partitions,
                publication,
                publicationStamp,
                files,
                newTraces,
                trigger,
                partitionEntries);
    }

    /** With the present files of some partitions, whose rows are to be copied, and without those of partitions that have left. */
    public TableOrigin withFiles(TableDefinition now, Set<Long> copied) {
        Map<Long, DataFile.Place> places = new HashMap<>(files);
        Map<Long, Long> entries = new HashMap<>(partitionEntries);
        for (long partition : copied) {
            Optional.ofNullable(now.files().get(partition)).ifPresent(file -> places.put(partition, file.place()));
            entries.replace(partition, UNKNOWN);
        }
        places.keySet().retainAll(now.files().keySet());
        return new TableOrigin(
                table,
                membership,
                file,
                columns,
                partitions,
                publication,
                publicationStamp,
                places,
                traces,
                trigger,
                entries);
    }

    /**
     * With the stamps of a later origin of the same table, under which the stored values stand. The partitions stay as they are.
     *
     * @param rewritten the partitions that keep their old files and entries, until a copy of them is asked for
     */
    public TableOrigin updatedTo(TableOrigin later, Set<Long> rewritten) {
        Map<Long, DataFile.Place> places = new HashMap<>(later.files);
        Map<Long, Long> entries = new HashMap<>(later.partitionEntries);
        places.keySet().retainAll(senders());
        for (long partition : rewritten) {
            places.compute(partition, (unused, place) -> files.get(partition));
            entries.computeIfPresent(partition, partitionEntries::getOrDefault);
        }
        return new TableOrigin(
                table,
                later.membership,
                later.file,
                later.columns,
                partitions,
                publication,
                later.publicationStamp,
                places,
                later.traces.with(traces.formerChildren, traces.trails),
                later.trigger,
                entries);
    }

    /** The last file that is known to be harmless. A table's first has the table's OID as its node. */
    public DataFile.Place placeOf(long sender) {
        return files.getOrDefault(sender, new DataFile.Place(sender == table ? file : sender, 0, 0));
    }

    public long nodeOf(long sender) {
        return placeOf(sender).node();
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
        StringBuilder text = new StringBuilder("postgres5 " + table + " " + membership + " " + file);
        columns.forEach(column -> text.append(" " + column.text()));
        text.append(" |");
        new TreeMap<>(partitions).forEach((oid, stamp) -> text.append(" " + oid + ":" + stamp));
        text.append(" | " + publication.orElse("") + " | " + publicationStamp);
        new TreeMap<>(files)
                .forEach((oid, place) ->
                        text.append(" " + oid + ":" + place.node() + ":" + place.tablespace() + ":" + place.toast()));
        text.append(" | " + traces.rowType.transaction() + " " + traces.rowType.content() + " " + traces.columnsStamp);
        text.append((traces.hasHadChildren ? " 1 " : " 0 ") + trigger + " " + traces.schemaStamp + " |");
        new TreeMap<>(partitionEntries).forEach((oid, entry) -> text.append(" " + oid + ":" + entry));
        text.append(" | " + traces.formerChildren.losses());
        new TreeMap<>(traces.formerChildren.stamps()).forEach((oid, stamp) -> text.append(" " + oid + ":" + stamp));
        text.append(" |");
        traces.trails.ifPresent(trails -> text.append(" " + trails.text()));
        return text.toString();
    }
}
