package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.internal.audit.Backup;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.FrozenStore;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupCommandsTest {
    private final Bank bank = new Bank(100);
    private Cli cli;
    private Cli backup;
    private Cli restored;

    @BeforeEach
    void snapshot(@TempDir Path folder) throws IOException {
        cli = cliIn(folder.resolve("original"));
        backup = cliIn(folder.resolve("backup"));
        restored = cliIn(folder.resolve("restored"));
        cli.catchUp(bank.url());
    }

    private static Cli cliIn(Path folder) throws IOException {
        return new Cli(Files.createDirectory(folder)).withFlow(Bank.flowOf("spread", "entries"));
    }

    @AfterEach
    void end() {
        bank.close();
    }

    @Test
    void aBackupUnderLoadIsReadableInPlaceAndIsRepairedOnceRestored() throws SQLException {
        try (Cli.Background engine = cli.follow(bank.url())) {
            bank.startPosting();
            cli.awaitRevision("entries", 10);
            cli.call("backup", backup.store()).succeeded();
            cli.awaitMoreRevisions("entries", 10);
            bank.stopPosting();
            engine.stop().succeeded();
        }
        cli.catchUp(bank.url());

        bank.assertEveryRevisionIsRight(cli, "entries");
        List<Revision> kept = backup.revisions("entries");
        assertThat(kept)
                .hasSizeGreaterThan(10)
                .isEqualTo(cli.revisions("entries").subList(0, kept.size()));
        assertThat(backup.call("verify").succeeded().out()).contains("files match their digests");
        backup.call("pause", "entries").failedWith(ErrorCode.STORE_IS_BACKUP);

        restored.call("restore", backup.store()).succeeded();
        assertThat(restored.revisions("entries")).isEqualTo(kept);
        restored.catchUp(bank.url());
        bank.post(3);
        restored.catchUp(bank.url());
        List<Revision> repaired = restored.revisions("entries");
        assertThat(repaired).hasSize(kept.size() + 4).startsWith(kept.toArray(Revision[]::new));
        assertThat(repaired.get(kept.size()).commit()).containsKey("repair");
        assertThat(restored.jsonLines("show", "entries")).isEqualTo(bank.answer(Bank.VIEWS.get("entries")));
    }

    @Test
    void aRestoredStoreGoesOnIfTheSlotHasNotMoved() {
        bank.post(3);
        cli.catchUp(bank.url());
        cli.call("backup", backup.store()).succeeded();
        bank.post(3);

        restored.call("restore", backup.store()).succeeded();
        restored.catchUp(bank.url());

        assertThat(restored.revisions("spread")).hasSize(7);
        bank.assertEveryRevisionIsRight(restored, "spread");
    }

    @Test
    void aDamagedBackupIsNotRestored() throws IOException {
        cli.call("backup", backup.store()).succeeded();
        cli.call("backup", backup.store()).failedWith(ErrorCode.FOLDER_NOT_EMPTY);
        Path file = Files.write(backup.store().resolve("catalog"), new byte[1], StandardOpenOption.APPEND);

        assertThat(restored.call("restore", backup.store())
                        .failedWith(ErrorCode.STORE_DAMAGED)
                        .err())
                .contains("file: " + file);
        assertThat(restored.store()).doesNotExist();
    }

    @Test
    void aBackupWhoseEngineStopsStaysUnfinishedAndCanBeTakenAgain() {
        try (Cli.Background engine = cli.follow(bank.url());
                FrozenStore still = FrozenStore.open(cli.store(), notice -> {}, new Cancellation())) {
            assertThatThrownBy(() -> still.read((frozen, work) -> {
                        engine.stop().succeeded();
                        // What is left of a frozen copy that was half deleted when it was listed.
                        Disk.linkInto(frozen, cli.store().resolve("catalog"));
                        return Backup.write(frozen, backup.store(), still::requireIntact);
                    }))
                    .isInstanceOfSatisfying(
                            LockstepException.class,
                            error -> assertThat(error.code()).isEqualTo(ErrorCode.ENGINE_STOPPED));
        }

        restored.call("restore", backup.store()).failedWith(ErrorCode.STORE_MISSING);
        cli.call("backup", backup.store()).succeeded();
        backup.call("verify").succeeded();
    }
}
