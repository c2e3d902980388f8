package dev.lockstep.revisions.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Revision 0 has the even ids. Each later one removes or adds those that a prime divides, and revision 2 has an image. */
class KeyRangeRowsTest {
    private static final Schema SCHEMA = new Schema(
            List.of(new Column("id", Type.BIGINT, false), new Column("padding", Type.TEXT, false)),
            Optional.of(List.of(0)));
    private static final int IDS = 2000;

    @TempDir
    Path folder;

    private final List<TreeSet<Long>> revisions = new ArrayList<>();
    private PublishedView view;

    @BeforeEach
    void publish() {
        RevisionStore store = new RevisionStore(folder);
        store.list(List.of(Listing.of(new ViewDescriptor("v", UUID.randomUUID(), SCHEMA, 1))));
        view = store.view("v");
        TreeSet<Long> ids = new TreeSet<>();
        try (RevisionWriter writer = RevisionWriter.open(
                store, view.descriptor(), Totals.NONE, new ImageResources(folder, Runnable::run, notice -> {}))) {
            for (int prime : List.of(2, 3, 5, 7)) {
                List<Change> changes = LongStream.range(0, IDS)
                        .filter(id -> id % prime == 0)
                        .mapToObj(id -> Change.of(row(id), ids.remove(id) || !ids.add(id) ? -1 : 1))
                        .toList();
                writer.append(revisions.size(), new ArrayDeque<>(changes)::poll);
                writer.publishThrough(revisions.size());
                if (revisions.size() == 2) {
                    try (Changes rows = view.rows(2, folder)) {
                        Image.write(view.files(), 2, writer.totals(), rows);
                    }
                }
                revisions.add(new TreeSet<>(ids));
            }
        }
    }

    private static byte[] row(long id) {
        return RowWriter.rowOf(List.of(id, new byte[2000]));
    }

    private static KeySpans.Span span(long from, long to) {
        RowKeys keys = new RowKeys(SCHEMA);
        return new KeySpans.Span(keys.of(row(from)), keys.of(row(to)));
    }

    private List<Object> sought(int revision, List<KeySpans.Span> spans) {
        try (Changes rows = view.rows(revision, KeySpans.of(spans), folder)) {
            return Stream.generate(rows::next)
                    .takeWhile(Objects::nonNull)
                    .map(row -> RowReader.valuesOf(row.after()).get(0))
                    .toList();
        }
    }

    @Test
    void anySpansGiveTheRowsThatASortedSetHasInThem() {
        Random random = new Random(8);
        for (int round = 0; round < 200; round++) {
            int revision = round % revisions.size();
            List<KeySpans.Span> spans = new ArrayList<>();
            TreeSet<Long> expected = new TreeSet<>();
            for (int count = random.nextInt(12); count > 0; count--) {
                long from = random.nextInt(IDS + 40) - 20L;
                long to = from + random.nextInt(1 << random.nextInt(9));
                spans.add(span(from, to));
                expected.addAll(revisions.get(revision).subSet(from, to));
            }
            assertThat(sought(revision, spans)).containsExactlyElementsOf(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aSeekReadsNoFrameThatIsFarFromItsRowsAndChecksThoseThatItReads(int revision) throws IOException {
        Path image = Image.path(view.files(), revision);
        byte[] bytes = Files.readAllBytes(image);
        bytes[400_000] ^= 1;
        Files.write(image, bytes);

        assertThat(sought(revision, List.of(span(1900, 1950))))
                .containsExactlyElementsOf(revisions.get(revision).subSet(1900L, 1950L));
        assertThat(catchThrowableOfType(LockstepException.class, () -> sought(revision, List.of(span(300, 500))))
                        .code())
                .isEqualTo(ErrorCode.STORE_DAMAGED);
    }
}
