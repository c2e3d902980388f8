package dev.lockstep.database.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeSpoolTest {
    @TempDir
    Path folder;

    private static TableChange insertion(String row) {
        return TableChange.of(null, row.getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource({"4, a b c", "5, c", "9223372036854775807, c", "-9223372036854775808, ''"})
    void itReplaysTheWholeTransactionsThatEndAfterAPosition(long ordinal, String rows) {
        List<byte[]> replayed = new ArrayList<>();
        try (ChangeSpool spool = new ChangeSpool(folder)) {
            spool.add(insertion("a"));
            spool.add(insertion("b"));
            spool.commit(5);
            spool.add(insertion("rolled back"));
            spool.discard();
            spool.add(insertion("c"));
            // Ordinals are unsigned, so this is a high one.
            spool.commit(Long.MIN_VALUE);
            spool.add(insertion("open"));

            spool.replayAfter(ordinal, change -> replayed.add(change.encode()));
        }

        assertThat(replayed)
                .containsExactlyElementsOf(Pattern.compile("\\w")
                        .matcher(rows)
                        .results()
                        .map(row -> insertion(row.group()).encode())
                        .toList());
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void eachKindOfChangeReachesTheStoreAsItWasDecoded() {
        byte[] old = {1};
        byte[] fresh = {2};
        EncodedBatch batch = new EncodedBatch();
        try (ChangeSpool spool = new ChangeSpool(folder)) {
            Stream.of(
                            TableChange.of(null, fresh),
                            TableChange.of(old, fresh),
                            new TableChange(TableChange.Operation.UPDATE, null, fresh),
                            TableChange.of(old, null),
                            TableChange.compared(null, fresh),
                            TableChange.compared(old, null),
                            TableChange.truncation(),
                            TableChange.truncation(Set.of(4_294_967_295L)))
                    .forEach(spool::add);
            spool.commit(1);
            spool.replay(change -> change.addTo(batch, FakeStore.table(7)));
        }

        List<String> calls = new ArrayList<>();
        batch.drainTo((ChangeTarget) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ChangeTarget.class},
                (self, method, arguments) -> calls.add(method.getName() + Arrays.deepToString(arguments))));

        assertThat(calls)
                .containsExactly(
                        "insert[7, [2]]",
                        "update[7, [1], [2]]",
                        "update[7, null, [2]]",
                        "delete[7, [1]]",
                        "insert[7, [2]]",
                        "exchange[7, [1], null]",
                        "truncate[7]",
                        "truncate[7, [4294967295]]");
    }
}
