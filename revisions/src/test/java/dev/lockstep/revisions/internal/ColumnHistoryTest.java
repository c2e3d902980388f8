package dev.lockstep.revisions.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Repair;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.revisions.Replica;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.revisions.internal.follow.IdentityFollower;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random transactions, migrations, collections and restarts, after which every kind of reader must agree with a model. */
class ColumnHistoryTest {
    private static final int REVISIONS = 40;
    private static final Pattern CHANGE =
            Pattern.compile("\\{\"revision\":\\d+,\"before\":(null|\\{.*?}),\"after\":(null|\\{.*})}");

    @TempDir
    Path folder;

    private final List<MigratingModel> states = new ArrayList<>();
    private final List<Totals> totals = new ArrayList<>();
    private final List<String> notices = new ArrayList<>();
    private Random random;
    private RevisionStore store;
    private Listing listing;
    private RevisionWriter writer;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyReaderAgreesWithTheModel(long seed) throws IOException {
        random = new Random(seed * 7919);
        store = new RevisionStore(folder);
        list(Listing.of(new ViewDescriptor("v", UUID.randomUUID(), MigratingModel.EMPTY.schema(), 1)));
        writer = open(Totals.NONE);
        try (CommitIndex commits = new CommitIndex(store);
                ViewReader reader = StoreReader.open(folder).reader("v");
                ViewReader replicaReader = StoreReader.open(folder).reader("v")) {
            publish(MigratingModel.EMPTY.afterTransaction(random), commits);
            NaiveConsumer consumer = new NaiveConsumer(reader);
            Replica replica = new Replica(replicaReader);
            replica.advance(Duration.ZERO);
            for (int revision = 1; revision < REVISIONS; revision++) {
                publish(nextState(), commits);
                consumer.advance();
                assertThat(replica.advance(Duration.ZERO)).isTrue();
                assertThat(replica.rows())
                        .map(Row::toJson)
                        .isEqualTo(states.get(revision).json());
                checkJsonDelta(revision);
                checkRows(random.nextInt((int) listing.oldest(), revision + 1));
                disturb();
            }
            writer.history().awaitImage();
            writer.sync();
            ViewCheck.run(store.view("v"), folder);
            LongStream.range(listing.oldest(), REVISIONS).forEach(revision -> checkRows((int) revision));
            assertThat(notices).isEmpty();
        } finally {
            writer.close();
        }
    }

    @Test
    void aReaderThatRetentionOvertakesNeverReadsRowsInLaterColumns() {
        random = new Random(1);
        store = new RevisionStore(folder);
        list(Listing.of(new ViewDescriptor("v", UUID.randomUUID(), MigratingModel.EMPTY.schema(), 1)));
        writer = open(Totals.NONE);
        try (CommitIndex commits = new CommitIndex(store);
                ViewReader reader = StoreReader.open(folder).reader("v")) {
            publish(MigratingModel.EMPTY, commits);
            publish(MigratingModel.EMPTY.afterTransaction(random), commits);
            Position start =
                    reader.oldest(Duration.ZERO).orElseThrow().manifest().position();
            Position held =
                    ((Next.Delta) reader.next(start, Duration.ZERO)).manifest().position();
            while (listing.view().formerSchemas().size() < 3) {
                publish(nextState(), commits);
            }
            int newest = states.size() - 1;
            list(listing.withOldest(newest));
            list(listing.with(listing.view().withoutSchemasBefore(newest)));

            assertThat(reader.next(held, Duration.ZERO))
                    .isInstanceOfSatisfying(
                            Next.Reset.class,
                            reset -> assertThat(reset.reason()).isEqualTo(Next.Reason.COLLECTED));
        } finally {
            writer.close();
        }
    }

    private RevisionWriter open(Totals checkpointed) {
        return RevisionWriter.open(
                store, listing.view(), checkpointed, new ImageResources(folder, Runnable::run, notices::add));
    }

    private void list(Listing next) {
        listing = next;
        store.list(List.of(next));
    }

    private MigratingModel nextState() {
        MigratingModel last = states.get(states.size() - 1);
        if (random.nextInt(3) > 0) {
            return last.afterTransaction(random);
        }
        MigratingModel migrated = last.afterMigration(random);
        MigratingModel next = random.nextBoolean() ? migrated : migrated.afterTransaction(random);
        long first = listing.view().versionOf(states.size());
        List<Repair> repairs = new ArrayList<>(listing.view().repairs());
        repairs.add(new Repair("a migration", first, first + random.nextInt(3)));
        // The repair is first planned with columns that it never gets.
        list(listing.with(listing.view()
                .withRepairs(repairs)
                .withSchemaFrom(first, last.afterMigration(random).schema())
                .withSchemaFrom(first, next.schema())));
        writer.describe(listing.view());
        checkRows(states.size() - 1);
        return next;
    }

    private void publish(MigratingModel state, CommitIndex commits) {
        int revision = states.size();
        states.add(state);
        while (commits.lastVersion() < listing.view().versionOf(revision)) {
            commits.append(new Commit(commits.lastVersion() + 1, "shop", null, Instant.EPOCH, Instant.EPOCH, Map.of())
                    .encode());
        }
        commits.flush();
        append(revision);
        if (random.nextInt(10) == 0) {
            restartBefore(revision);
        }
        writer.publishThrough(revision);
        totals.add(writer.totals());
    }

    /** As the engine does it. */
    private void append(int revision) {
        MigratingModel state = states.get(revision);
        try (Consolidator rows = new Consolidator(state.schema(), folder, 1 << 20)) {
            state.encoded().forEach(row -> rows.add(row, 1));
            if (listing.view().conversionAt(revision).isPresent()) {
                try (ConversionWriter conversion = writer.beginConversion(revision, rows.delta())) {
                    while (!conversion.writeSome(3)) {}
                }
                return;
            }
            if (revision > 0) {
                states.get(revision - 1).encoded().forEach(row -> rows.add(row, -1));
            }
            writer.append(revision, rows.delta());
        }
    }

    /** Goes back to a checkpoint, with the newest delta on file but not published, and replays. */
    private void restartBefore(int revision) {
        int checkpoint = revision == 0 ? -1 : random.nextInt((int) listing.oldest(), revision);
        writer.close();
        writer = open(checkpoint < 0 ? Totals.NONE : totals.get(checkpoint));
        for (int replayed = checkpoint + 1; replayed <= revision; replayed++) {
            append(replayed);
            if (replayed < revision) {
                writer.publishThrough(replayed);
                assertThat(writer.totals()).isEqualTo(totals.get(replayed));
            }
        }
    }

    private void disturb() {
        writer.history().awaitImage();
        if (random.nextInt(6) == 0) {
            writer.history().journal().seal();
            list(listing.withOldest(random.nextLong(listing.oldest(), states.size())));
            writer.history().spentBefore(listing.oldest()).forEach(Disk::delete);
            list(writer.history().withoutSpentSchemas(listing));
            writer.describe(listing.view());
        } else if (random.nextInt(3) == 0) {
            // As if the process had died before it wrote them.
            Path images = store.view("v").files().images();
            Disk.list(images).stream()
                    .filter(image -> image.compareTo(Image.path(store.view("v").files(), listing.oldest() + 1)) >= 0)
                    .forEach(Disk::delete);
        }
    }

    private void checkRows(int revision) {
        MigratingModel state = states.get(revision);
        try (RelationalRevision read = StoreReader.open(folder).revision("v", revision)) {
            assertThat(read.columns()).isEqualTo(new SchemaColumns(state.schema()));
            assertThat(read.rows()).map(Row::toJson).isEqualTo(state.json());
            assertThat(read.manifest().digest())
                    .isEqualTo(state.encoded().stream()
                            .map(Digest::of)
                            .reduce(Digest.ZERO, Digest::plus)
                            .toString());
        }
        if (state.schema().key().isPresent() && !state.rows().isEmpty()) {
            int from = random.nextInt(state.rows().size());
            byte[] key = new RowKeys(state.schema()).of(state.encoded().get(from));
            try (Changes rows = store.view("v").rows(revision, KeySpans.ALL.from(key), folder)) {
                assertThat(Stream.generate(rows::next).takeWhile(Objects::nonNull))
                        .map(row -> JsonLines.text(state.schema(), row.after()))
                        .isEqualTo(state.json().subList(from, state.rows().size()));
            }
        }
    }

    /** The printed delta must be exactly the difference between the two printed states. */
    private void checkJsonDelta(int revision) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (DeltaReader deltas = store.view("v").deltasAfter(revision - 1);
                JsonLines lines = new JsonLines(deltas.schema(), out)) {
            deltas.nextRevision();
            IdentityFollower.copyRevision(deltas, lines);
            lines.finish();
        }
        List<String> lines = out.toString(UTF_8).lines().toList();
        List<String> removed = new ArrayList<>(states.get(revision - 1).json());
        List<String> added = new ArrayList<>(states.get(revision).json());
        removed.removeIf(added::remove);
        for (String line : lines.subList(0, lines.size() - 1)) {
            Matcher change = CHANGE.matcher(line);
            assertThat(change.matches()).as(line).isTrue();
            assertThat(change.group(1).equals("null") || removed.remove(change.group(1)))
                    .as(line)
                    .isTrue();
            assertThat(change.group(2).equals("null") || added.remove(change.group(2)))
                    .as(line)
                    .isTrue();
        }
        assertThat(removed).isEmpty();
        assertThat(added).isEmpty();
        String commit = lines.get(lines.size() - 1);
        assertThat(commit).contains("\"changes\":" + (lines.size() - 1) + ",");
        assertThat(commit.contains("\"columns\"")).isEqualTo(hasNewColumns(revision));
    }

    private boolean hasNewColumns(int revision) {
        return !states.get(revision).schema().equals(states.get(revision - 1).schema());
    }

    /** Applies each change in turn to plain collections, and never looks at the columns. */
    private final class NaiveConsumer {
        private final ViewReader reader;
        private final Map<List<Object>, Map<String, Object>> byKey = new HashMap<>();
        private final Map<Row, Integer> copies = new HashMap<>();
        private Position position;

        NaiveConsumer(ViewReader reader) {
            this.reader = reader;
            try (RelationalRevision first = reader.newest(Duration.ZERO).orElseThrow()) {
                first.rows().forEach(row -> apply(new RowChange(null, row)));
                position = first.manifest().position();
            }
        }

        void advance() {
            Next.Delta delta = (Next.Delta) reader.next(position, Duration.ZERO);
            position = delta.manifest().position();
            int revision = (int) position.revision();
            assertThat(delta.previousColumns().orElse(null))
                    .isEqualTo(
                            hasNewColumns(revision)
                                    ? new SchemaColumns(states.get(revision - 1).schema())
                                    : null);
            assertThat(delta.changes()).hasSize((int) delta.size());
            delta.changes().forEach(this::apply);

            Map<List<Object>, Map<String, Object>> expectedByKey = new HashMap<>();
            Map<Row, Integer> expectedCopies = new HashMap<>();
            try (RelationalRevision whole = StoreReader.open(folder).revision("v", revision)) {
                for (Row row : whole.rows()) {
                    expectedByKey.put(row.key(), row.toMap());
                    expectedCopies.merge(row, 1, Integer::sum);
                }
            }
            assertThat(copies).isEqualTo(expectedCopies);
            assertThat(byKey).isEqualTo(delta.columns().key().isPresent() ? expectedByKey : Map.of());
        }

        private void apply(RowChange change) {
            if (change.before() != null) {
                assertThat(copies).containsKey(change.before());
                copies.compute(change.before(), (row, count) -> count == 1 ? null : count - 1);
            }
            if (change.after() != null) {
                copies.merge(change.after(), 1, Integer::sum);
            }
            Row either = change.after() == null ? change.before() : change.after();
            if (either.columns().key().isPresent()) {
                Map<String, Object> replaced =
                        change.after() == null ? byKey.remove(either.key()) : byKey.put(either.key(), either.toMap());
                assertThat(replaced)
                        .isEqualTo(
                                change.before() == null ? null : change.before().toMap());
            }
        }
    }
}
