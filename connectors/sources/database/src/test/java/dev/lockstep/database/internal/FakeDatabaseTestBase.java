package dev.lockstep.database.internal;

import static dev.lockstep.database.internal.FakeDatabase.Event.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A fake database whose tables 0 and 1 have the row {@code a}, and an empty store. */
@Timeout(60)
abstract class FakeDatabaseTestBase {
    final FakeDatabase database = new FakeDatabase();
    FakeStore store;

    @TempDir
    Path scratch;

    @BeforeEach
    void fill() {
        store = new FakeStore(scratch);
        database.changeWithoutLog(insert(0, "a"), insert(1, "a"));
    }

    /** Gives the store its first snapshot, and forgets what that took. */
    void follow(int... tables) {
        store.want(tables);
        database.catchUp(store);
        store.history.clear();
        database.calls.clear();
    }

    void assertMirrored(int... tables) {
        IntStream.of(tables).forEach(table -> assertThat(store.rows(table)).isEqualTo(database.rows(table)));
    }

    /** Throws the given errors one by one, and then nothing. A null lets that call pass. */
    static Runnable failing(ErrorCode... codes) {
        Iterator<ErrorCode> next = Arrays.asList(codes).iterator();
        return () -> {
            ErrorCode code = next.hasNext() ? next.next() : null;
            if (code != null) {
                throw code.error("as planned");
            }
        };
    }

    LockstepException failureOfRun() {
        return catchThrowableOfType(LockstepException.class, () -> database.catchUp(store));
    }
}
