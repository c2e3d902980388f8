package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.source.internal.catalog.ColumnOrigin;
import dev.lockstep.postgres.source.internal.catalog.DataFile;
import dev.lockstep.postgres.source.internal.catalog.DeadCatalogRows;
import dev.lockstep.postgres.source.internal.catalog.DefinitionChange;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.StoredColumn;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition.Attribute;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition.Label;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds in the catalog the signs that a table's rows may have changed with no event since its origin was recorded. Each gives
 * the cause of a repair. Without any, the stored values stand under the present definition.
 */
public final class SilentChanges {
    private static final String REWRITTEN = "rewritten, as by ALTER TABLE or VACUUM FULL";

    private final TypedTable table;
    private final TableOrigin origin;
    private final TableDefinition now;
    private final DefinitionChange change;
    private final Publication publication;
    private final DeadCatalogRows deadRows;

    /** @param now see {@link TableDefinition#find} */
    public SilentChanges(PostgresSession session, TypedTable table, TableDefinition now, Publication publication) {
        this.table = table;
        this.origin = TableOrigin.of(table);
        this.now = now;
        this.change = new DefinitionChange(table, now);
        this.publication = publication;
        this.deadRows = new DeadCatalogRows(session);
    }

    /** A cause to repair the table or some of its partitions. */
    public Optional<String> anyCause() {
        return inPublication()
                .or(this::inDefinition)
                .or(() -> PartitionReview.of(
                                origin.partitions(), now, rewrittenPartitions(), publication.includes(now.oid()))
                        .stale()
                        .values()
                        .stream()
                        .findFirst());
    }

    /** A cause that lies in the publication. */
    Optional<String> inPublication() {
        if (now.oid() != origin.table()) {
            return Optional.empty();
        }
        if (origin.publicationStamp() != TableOrigin.UNKNOWN && origin.publicationStamp() != publication.stampOf(now)) {
            return Optional.of("the publication " + publication.name() + " was altered, or the table moved within it");
        }
        boolean isJudgedByPartition = !origin.partitionEntries().isEmpty() && !publication.includes(now.oid());
        return isJudgedByPartition || publication.membershipOf(now) == origin.membership()
                ? Optional.empty()
                : Optional.of("it was out of the publication " + publication.name() + " for a while");
    }

    /** A cause that lies in the table itself. */
    Optional<String> inDefinition() {
        if (now.oid() != origin.table()) {
            return Optional.of("another table has taken its name");
        }
        if (now.rowType().isChangedBackSince(origin.traces().rowType())) {
            return Optional.of("it was renamed and renamed back, and another table may have had its name");
        }
        if (hasLentSchemaName()) {
            return Optional.of("another schema has had the name of its own");
        }
        if (now.hasHadChildren() && !origin.traces().hasHadChildren()) {
            return Optional.of("another table has inherited from it");
        }
        return change.kept()
                .flatMap(column -> inName(column).or(() -> inColumn(column)).stream())
                .findFirst()
                .or(() -> change.passedName().map(name -> "another column has had the name " + name))
                .or(this::inKey)
                .or(this::inFiles);
    }

    private boolean hasLentSchemaName() {
        long stamp = origin.traces().schemaStamp();
        String schema = table.name().schema();
        return stamp != TableOrigin.UNKNOWN
                && stamp != now.schemaStamp()
                && schema != null
                && deadRows.showSwapOfSchema(schema);
    }

    /** A view reads whichever column has the name in its SQL, which may be one that the column has since given up. */
    private Optional<String> inName(StoredColumn column) {
        return change.takenName(column).map(name -> "another column has taken the name " + name);
    }

    private Optional<String> inColumn(StoredColumn column) {
        return change.presentFormOf(column).flatMap(attribute -> {
            ColumnOrigin mark = column.origin();
            String name = "the column " + column.name();
            if (!keepsValues(column, attribute)) {
                return Optional.of(name + " is now " + attribute.column().type().name());
            }
            if (mark.collation() != TableOrigin.UNKNOWN && mark.collation() != attribute.collation()) {
                return Optional.of(name + " has another collation");
            }
            List<String> labels = attribute.labelsUpTo(mark.newestLabel()).stream()
                    .map(Label::text)
                    .toList();
            if (mark.hasWrittenLabel(attribute)
                    || !labels.equals(column.column().type().scalar().labels())) {
                return Optional.of("a label of " + name + " was renamed");
            }
            return attribute.stamp().isChangedBackSince(mark.stamp())
                    ? Optional.of(name + " was rewritten, or altered and altered back")
                    : Optional.empty();
        });
    }

    /** PostgreSQL changes a type without a rewrite only if the bytes stay the same. So do ours, if the kind does. */
    private static boolean keepsValues(StoredColumn column, Attribute attribute) {
        Type before = column.column().type();
        Type after = attribute.column().type();
        return before.kind() == after.kind()
                && before.scalar().kind() == after.scalar().kind()
                && (after.kind() != Kind.OTHER || column.origin().type() == attribute.type());
    }

    /** The store can go on without a key that the table has gained, for as long as the log has whole old rows. */
    private Optional<String> inKey() {
        Optional<List<Integer>> stored = table.relation()
                .schema()
                .key()
                .map(key -> key.stream()
                        .map(column -> origin.columns().get(column).number())
                        .toList());
        return stored.filter(key ->
                        !key.equals(now.key().stream().map(Attribute::number).toList()))
                .map(unused -> now.key().isEmpty() ? "its key was dropped" : "it has a new key");
    }

    private Optional<String> inFiles() {
        // A TRUNCATE hides any rewrite before it, but ALTER TYPE also writes its column's entry.
        boolean isRetyped = change.kept().anyMatch(this::isWritten)
                && newFiles().keySet().stream().anyMatch(sender -> !keepsToast(sender));
        return isRetyped || (!now.isPartitioned() && !rewritten().isEmpty())
                ? Optional.of("the table was " + REWRITTEN)
                : Optional.empty();
    }

    private boolean isWritten(StoredColumn column) {
        return change.presentFormOf(column)
                .filter(attribute ->
                        attribute.stamp().isWrittenSince(column.origin().stamp()))
                .isPresent();
    }

    /** By OID, why a partition may hold rows that no event has carried. It counts on there being no other cause. */
    Map<Long, String> rewrittenPartitions() {
        Set<Long> rewritten = rewritten();
        Map<Long, Long> entries = publication.partitionEntriesOf(now);
        Map<Long, String> causes = new TreeMap<>();
        for (Partition partition : now.partitions()) {
            String name = "the partition " + partition.sqlName();
            long entry = origin.partitionEntries().getOrDefault(partition.oid(), TableOrigin.UNKNOWN);
            if (rewritten.contains(partition.oid()) && origin.partitions().containsKey(partition.oid())) {
                causes.put(partition.oid(), name + " was " + REWRITTEN);
            } else if (entry != TableOrigin.UNKNOWN && entry != entries.getOrDefault(partition.oid(), entry)) {
                causes.put(
                        partition.oid(), name + " was out of the publication " + publication.name() + " for a while");
            }
        }
        return causes;
    }

    /** The table or those of its partitions that may have been unlogged, or been given another table's file. */
    private Set<Long> rewritten() {
        Map<Long, DataFile> files = newFiles();
        Set<Long> listed = files.isEmpty() ? Set.of() : publication.listedAmong(files.keySet());
        files.entrySet().removeIf(file -> isHarmless(file.getKey(), file.getValue(), listed.contains(file.getKey())));
        return files.keySet();
    }

    private boolean isHarmless(long sender, DataFile file, boolean isListed) {
        if (!file.isLogged() || keepsToast(sender)) {
            return file.isLogged();
        }
        if (isListed) {
            // It cannot have been unlogged. A rewrite that no other column explains may be a swap of files, as by
            // pg_repack.
            long columnsStamp = origin.traces().columnsStamp();
            return file.maker() != DataFile.Maker.REWRITE
                    || (columnsStamp != TableOrigin.UNKNOWN && columnsStamp != now.columnsStamp());
        }
        // A move to another tablespace numbers the files as a TRUNCATE does, and hides any rewrite before it.
        DataFile.Place before = origin.placeOf(sender);
        return file.maker() == DataFile.Maker.TRUNCATE
                && before.toast() == 0
                && (!origin.files().containsKey(sender)
                        || before.tablespace() == file.place().tablespace())
                && !deadRows.showRewriteOf(sender);
    }

    /** Whether it still has its TOAST table, which proves that no ALTER TABLE has rewritten it. */
    private boolean keepsToast(long sender) {
        long toast = origin.placeOf(sender).toast();
        DataFile file = now.files().get(sender);
        return toast != 0 && file != null && toast == file.place().toast();
    }

    private Map<Long, DataFile> newFiles() {
        boolean isKnownBySum = origin.files().isEmpty() && origin.file() == now.file();
        Map<Long, DataFile> files = new TreeMap<>(now.files());
        files.entrySet()
                .removeIf(file -> file.getValue().isLogged()
                        && (isKnownBySum
                                || file.getValue().place().node()
                                        == origin.placeOf(file.getKey()).node()));
        return files;
    }
}
