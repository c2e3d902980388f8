package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchPgBouncer;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A URL that leads to PgBouncer is refused at once, with the cause. */
class PoolerTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            session     | extra_float_digits             | unsupported startup parameter: replication
            session     | extra_float_digits,replication | no replication (syntax error
            transaction | extra_float_digits             | shares each server process
            """)
    void theCheckAndTheRunNameThePooler(String mode, String ignored, String cause) {
        rig.execute("CREATE TABLE notes (id int PRIMARY KEY)");
        MemoryStore fresh = rig.store("notes");
        MemoryStore started = rig.capture("notes");
        List<String> attachments = rig.attachments();
        rig.notices.clear();

        try (ScratchPgBouncer pooler =
                new ScratchPgBouncer(rig.database, "pool_mode = " + mode, "ignore_startup_parameters = " + ignored)) {
            String url = pooler.database().url();
            for (Runnable call : List.<Runnable>of(
                    () -> rig.requireCapturable(url, List.of()),
                    () -> rig.source(url).run(fresh, false),
                    () -> rig.source(url).run(started, false))) {
                assertThat(Rig.refusal(ErrorCode.SOURCE_SETUP, call)).hasMessageContainingAll("PgBouncer", cause);
            }
            assertThat(pooler.database().column("SHOW row_security")).containsExactly("on");
        }

        assertThat(rig.attachments()).isEqualTo(attachments);
        assertThat(rig.notices).noneMatch(notice -> notice.startsWith("Reconnecting"));
    }
}
