package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.postgres.source.internal.catalog.DataFile;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds in the catalog the signs that a table's rows may have changed with no event. Each gives the cause of a repair. */
public final class SilentChanges {
    static final String REWRITTEN = "the table was rewritten, as by ALTER TABLE or VACUUM FULL";

    private final TypedTable table;
    private final TableOrigin origin;
    private final TableDefinition now;

    /** @param now what goes by the table's name */
    public SilentChanges(TypedTable table, TableDefinition now) {
        this.table = table;
        this.origin = TableOrigin.of(table);
        this.now = now;
    }

    /** A cause of repair that holds whatever the stream still brings. */
    public Optional<String> cause(Publication publication) {
        if (now.oid() != origin.table()) {
            return Optional.of("another table has taken its name");
        }
        return inPublication(publication)
                .or(this::inPartitions)
                .or(this::inColumns)
                .or(this::inFiles);
    }

    /** Whether there is a new file that only a TRUNCATE in the stream could explain, and none has yet. */
    boolean hasUnexplainedFile(Truncations truncations) {
        return hasUnexplainedFile(truncations, now.files());
    }

    /** The same, among the files that are still there. */
    boolean hasUnexplainedFile(Truncations truncations, Map<Long, DataFile> present) {
        return newFiles()
                .filter(file -> file.getValue().equals(present.get(file.getKey())))
                .anyMatch(file -> file.getValue().maker() == DataFile.Maker.UNKNOWN
                        && !truncations.explain(file.getKey(), file.getValue()));
    }

    private Optional<String> inPublication(Publication publication) {
        if (origin.publicationStamp() != TableOrigin.UNKNOWN && origin.publicationStamp() != publication.stampOf(now)) {
            return Optional.of("the publication " + publication.name() + " was altered, or the table moved within it");
        }
        long membership = publication.membershipOf(now);
        if (membership == origin.membership()) {
            return Optional.empty();
        }
        if (now.isPartitioned()
                && !publication.includes(now.oid())
                && now.relation().schema().key().isEmpty()) {
            return Optional.of("its partitions are published one by one, for want of a primary key, and have changed");
        }
        return Optional.of("it was out of the publication " + publication.name() + " for a while")
                .filter(unused -> membership != 0);
    }

    private Optional<String> inPartitions() {
        for (Partition partition : now.partitions()) {
            long stamp = origin.partitions().getOrDefault(partition.oid(), TableOrigin.UNCOUNTED);
            if (stamp == TableOrigin.UNCOUNTED && partition.mayBeLeftOut()) {
                return Optional.of("the partition " + partition.sqlName()
                        + " may have been attached with rows in it, or with changes that PostgreSQL 14 leaves out");
            }
            if (stamp != TableOrigin.UNCOUNTED && stamp != partition.stamp()) {
                return Optional.of("the partition " + partition.sqlName() + " was detached and attached again");
            }
        }
        return Optional.empty();
    }

    /** A dropped or renamed column needs no repair. One whose name now stands for other values does. */
    private Optional<String> inColumns() {
        return keptColumns().flatMap(index -> inColumn(index).stream()).findFirst();
    }

    private Optional<String> inColumn(int index) {
        Column stored = table.relation().schema().columns().get(index);
        TableOrigin.ColumnOrigin mark = origin.columns().get(index);
        return now.attribute(stored.name()).flatMap(attribute -> {
            if (attribute.number() != mark.number()) {
                return Optional.of("another column has taken the name " + stored.name());
            }
            boolean isRelabelled = attribute.type() == mark.type()
                    && !attribute
                            .labelsUpTo(mark.newestLabel())
                            .equals(stored.type().scalar().labels());
            return Optional.of("a label of the column " + stored.name() + " was renamed")
                    .filter(unused -> isRelabelled);
        });
    }

    private Optional<String> inFiles() {
        List<Map.Entry<Long, DataFile>> files = newFiles().toList();
        // A TRUNCATE hides any rewrite before it, but ALTER TYPE also writes its column's entry.
        boolean isRewritten = files.stream().anyMatch(this::isRewritten)
                || (!files.isEmpty() && keptColumns().anyMatch(this::hasNewEntry));
        return isRewritten || !now.isLogged() ? Optional.of(REWRITTEN) : Optional.empty();
    }

    /** A move to another tablespace numbers the files as a TRUNCATE does, and hides any rewrite before it. */
    private boolean isRewritten(Map.Entry<Long, DataFile> file) {
        DataFile.Place before = origin.files().get(file.getKey());
        return file.getValue().maker() == DataFile.Maker.REWRITE
                || (before != null
                        && before.tablespace() != file.getValue().place().tablespace());
    }

    private boolean hasNewEntry(int column) {
        TableOrigin.ColumnOrigin mark = origin.columns().get(column);
        return mark.stamp() != TableOrigin.UNKNOWN
                && now.attribute(mark.number())
                        .filter(attribute -> attribute.stamp() != mark.stamp())
                        .isPresent();
    }

    private Stream<Map.Entry<Long, DataFile>> newFiles() {
        if (origin.files().isEmpty() && origin.file() == now.file()) {
            return Stream.empty();
        }
        return now.files().entrySet().stream()
                .filter(file -> file.getValue().place().node() != origin.nodeOf(file.getKey()));
    }

    /** The indexes of the columns whose values the store takes. */
    private Stream<Integer> keptColumns() {
        List<String> names = table.relation().schema().names();
        return IntStream.range(0, names.size())
                .filter(index -> origin.columns().get(index).place() != TableDefinition.NOT_SENT
                        && !table.altered().contains(names.get(index))
                        && !table.omitted().contains(names.get(index)))
                .boxed();
    }
}
