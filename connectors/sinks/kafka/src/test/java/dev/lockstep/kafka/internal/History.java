package dev.lockstep.kafka.internal;

import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.ColumnChangeDelta;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** One identity of a view, whose revisions a test makes from rows such as {@code "north|19.98"}. An empty cell is null. */
final class History {
    static final String VIEW = "revenue";
    private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));

    private final UUID identity;
    private Schema schema;
    private List<String> rows = List.of();
    private StoredManifest manifest;

    History(Schema schema, UUID identity) {
        this.identity = identity;
        this.schema = schema;
        this.manifest = new StoredManifest(identity, -1, Commit.NONE, 0, Totals.NONE);
    }

    /** Its first column is the key. */
    static History keyed(Type... types) {
        return new History(new Schema(columns(types), Optional.of(List.of(0))), UUID.randomUUID());
    }

    static History unkeyed(Type... types) {
        return new History(new Schema(columns(types), Optional.empty()), UUID.randomUUID());
    }

    private static List<Column> columns(Type... types) {
        return IntStream.range(0, types.length)
                .mapToObj(index -> new Column("c" + index, types[index], true))
                .toList();
    }

    /** The same view before its first revision, as after a restore. */
    History restored() {
        return new History(schema, identity);
    }

    /** Makes these the rows of the next revision. */
    VerifiedDelta then(String... next) {
        try (Consolidator net = new Consolidator(schema, SCRATCH, 1 << 24)) {
            rows.forEach(row -> net.add(encode(row), -1));
            rows = List.of(next);
            rows.forEach(row -> net.add(encode(row), 1));
            ChangeBuffer delta = ChangeBuffer.of(net.delta(), SCRATCH);
            advance(delta, false);
            return new VerifiedDelta(new ViewManifest(VIEW, manifest, ""), new SchemaColumns(schema), delta);
        }
    }

    /** Likewise, with new columns. */
    VerifiedDelta thenWith(Schema columns, String... next) {
        ColumnChange change = new ColumnChange(schema, columns);
        ChangeBuffer old = newest().buffer();
        schema = columns;
        rows = List.of(next);
        ChangeBuffer now = newest().buffer();
        try (ColumnChangeDelta stored = new ColumnChangeDelta(change, old.read(), now.read(), SCRATCH);
                Changes typed = new ColumnChangeDelta(change.typed(), old.read(), now.read(), SCRATCH)) {
            ChangeBuffer delta = ChangeBuffer.of(stored, SCRATCH);
            advance(delta, !change.keepsEncoding());
            manifest = new StoredManifest(
                    identity,
                    manifest.revision(),
                    manifest.commit(),
                    delta.size(),
                    manifest.totals().withDigest(stored.result()));
            return new VerifiedDelta(
                    new ViewManifest(VIEW, manifest, ""),
                    new SchemaColumns(schema),
                    delta,
                    Optional.of(change),
                    ChangeBuffer.of(typed, SCRATCH));
        }
    }

    private void advance(ChangeBuffer delta, boolean isConversion) {
        long revision = manifest.revision() + 1;
        Totals totals = delta.bytes() == 0 && revision > 0 && !isConversion
                ? manifest.totals()
                : DeltaDigester.of(delta.read()).applyTo(manifest.totals(), revision);
        Commit commit =
                manifest.commit().next("default", "tx" + revision, Instant.ofEpochSecond(revision), "at" + revision);
        manifest = new StoredManifest(identity, revision, commit, delta.size(), totals);
    }

    /** Likewise, as a repair that comes after so many versions without a revision. */
    VerifiedDelta repairedAfter(int versions, String... next) {
        VerifiedDelta plain = then(next);
        Commit first = manifest.commit();
        Commit last = new Commit(
                first.version() + versions, first.source(), null, first.time(), first.now(), first.positions());
        Repair repair = new Repair("the table was rewritten", first.version(), last.version());
        manifest = new StoredManifest(
                identity, manifest.revision(), last, manifest.changes(), manifest.totals(), Optional.of(repair));
        return new VerifiedDelta(new ViewManifest(VIEW, manifest, ""), plain.columns(), plain.buffer());
    }

    /** As {@link #then}, and gives the revision whole. */
    VerifiedRevision whole(String... next) {
        then(next);
        return newest();
    }

    VerifiedRevision newest() {
        try (Consolidator sorted = new Consolidator(schema, SCRATCH, 1 << 24)) {
            rows.forEach(row -> sorted.add(encode(row), 1));
            return new VerifiedRevision(
                    new ViewManifest(VIEW, manifest, ""),
                    new SchemaColumns(schema),
                    ChangeBuffer.of(sorted.delta(), SCRATCH));
        }
    }

    private byte[] encode(String row) {
        String[] cells = row.split("\\|", -1);
        RowWriter writer = new RowWriter();
        for (int index = 0; index < cells.length; index++) {
            writer.putValue(
                    cells[index].isEmpty()
                            ? null
                            : TextForm.parse(schema.types().get(index), cells[index]));
        }
        return writer.finish();
    }

    static String[] numbered(int count, String rest) {
        return IntStream.range(0, count).mapToObj(id -> id + "|" + rest).toArray(String[]::new);
    }
}
