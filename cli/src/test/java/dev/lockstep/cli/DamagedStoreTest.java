package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.FileKind;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One file of a store is damaged, for each file that it has. */
class DamagedStoreTest {
    private static final String FLOW = """
            CREATE TABLE t (id int PRIMARY KEY, heads int);
            CREATE MATERIALIZED VIEW copy AS SELECT * FROM t;
            CREATE MATERIALIZED VIEW shares AS SELECT id, 12 / (heads - 150) AS share FROM t;
            """;

    private Cli cli;
    private Path events;

    @BeforeEach
    void fillStore(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(FLOW);
        events = Files.write(
                folder.resolve("events.jsonl"),
                IntStream.rangeClosed(1, 400)
                        .mapToObj(number -> """
                        {"op":"c","after":{"id":%1$d,"heads":%1$d},"source":{"table":"t","txId":%1$d}}""".formatted(number))
                        .toList());
        cli.call("run", cli.flow(), "--source", events, "--until-idle", "--retain", "16kb")
                .failedWith(ErrorCode.DIVISION_BY_ZERO);
        cli.call("verify").succeeded();
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(cli.store())) {
            return all.filter(Files::isRegularFile)
                    .filter(file -> !file.endsWith("lock"))
                    .sorted()
                    .toList();
        }
    }

    /** In place, as a disk does it. A second call mends the file. */
    private static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            int flipped = bytes.read() ^ 0x10;
            bytes.seek(offset);
            bytes.write(flipped);
        }
    }

    private List<Cli.Result> readAll(Map<String, Object> oldestRevisions) {
        return readAll(cli, oldestRevisions);
    }

    private static List<Cli.Result> readAll(Cli cli, Map<String, Object> oldestRevisions) {
        List<Cli.Result> results = new ArrayList<>();
        oldestRevisions.forEach((view, oldest) -> {
            results.add(cli.call("show", view, "--format", "json"));
            results.add(cli.call("show", view, "--revision", oldest, "--format", "json"));
            results.add(cli.call("deltas", view, "--after", oldest, "--format", "json"));
            results.add(cli.call("deltas", view, "--format", "json"));
        });
        return results;
    }

    @Test
    void damageIsNamedAndNeverServed() throws IOException {
        Map<String, Object> oldest = Map.of(
                "copy",
                cli.status("copy").get("oldest"),
                "shares",
                cli.status("shares").get("oldest"));
        List<Cli.Result> sound = readAll(oldest);
        assertThat(files())
                .map(file -> file.getFileName().toString().replaceAll("\\d+\\.", ""))
                .contains(
                        "catalog",
                        "timeline",
                        "log",
                        "checkpoint",
                        "run",
                        "commits",
                        "directory",
                        "head",
                        "failure",
                        "deltas",
                        "image");

        for (Path file : files()) {
            flip(file, Files.size(file) / 2);
            assertThat(cli.call("verify").failedWith(ErrorCode.STORE_DAMAGED).err())
                    .contains("file: " + file + "\n");
            cli.call("backup", cli.folder().resolve("backup")).failedWith(ErrorCode.STORE_DAMAGED);
            List<Cli.Result> served = readAll(oldest);
            for (int read = 0; read < served.size(); read++) {
                assertSameOrCutShort(served.get(read), sound.get(read).succeeded());
            }
            flip(file, Files.size(file) / 2);
        }
        cli.call("verify").succeeded();
    }

    /** {@code -Dseeds=N} tries more of them. */
    @Test
    void randomDamageEndsInTheSameRowsOrInACataloguedError() throws IOException {
        Map<String, Object> oldest = Map.of("copy", cli.status("copy").get("oldest"));
        List<Cli.Result> sound = readAll(oldest);
        List<Path> files = files();
        for (int seed = 0; seed < Integer.getInteger("seeds", 12); seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            Cli damaged = copyOfStore("seed" + seed, files);
            Path file = damaged.store().resolve(cli.store().relativize(files.get(random.nextInt(files.size()))));
            Files.write(
                    file,
                    spoiled(
                            Files.readAllBytes(file),
                            Files.readAllBytes(files.get(random.nextInt(files.size()))),
                            random));

            List<Cli.Result> served = readAll(damaged, oldest);
            List<Cli.Result> results = new ArrayList<>(served);
            results.add(damaged.call("status"));
            results.add(damaged.call("verify"));
            results.add(damaged.call("run", cli.flow(), "--source", events, "--until-idle", "--retain", "forever"));
            served.addAll(readAll(damaged, oldest));
            results.addAll(served);
            for (Cli.Result result : results) {
                assertThat(result.status())
                        .as("seed %d, %s: %s", seed, file, result.err())
                        .isNotEqualTo(1);
            }
            for (int read = 0; read < served.size(); read++) {
                assertThat(sound.get(read % sound.size()).out())
                        .as("seed %d, %s", seed, file)
                        .startsWith(served.get(read).out());
            }
        }
    }

    private Cli copyOfStore(String name, List<Path> files) throws IOException {
        Cli copy = new Cli(cli.folder().resolve(name));
        for (Path file : files) {
            Path target = copy.store().resolve(cli.store().relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
        return copy;
    }

    private static byte[] spoiled(byte[] bytes, byte[] otherFile, Random random) {
        int from = random.nextInt(random.nextBoolean() ? bytes.length : Math.min(bytes.length, 40));
        int to = Math.min(bytes.length, from + 1 + random.nextInt(64));
        switch (random.nextInt(6)) {
            case 0 -> bytes = Arrays.copyOf(bytes, from);
            case 1 -> bytes = Arrays.copyOf(bytes, bytes.length + to);
            case 2 -> Arrays.fill(bytes, from, to, (byte) (random.nextBoolean() ? 0 : 0xFF));
            case 3 -> System.arraycopy(bytes, random.nextInt(bytes.length - (to - from) + 1), bytes, from, to - from);
            case 4 -> bytes = otherFile;
            default -> bytes[from] ^= (byte) (1 + random.nextInt(255));
        }
        return bytes;
    }

    private static void assertSameOrCutShort(Cli.Result served, Cli.Result sound) {
        if (served.status() == 0) {
            assertThat(served.out()).isEqualTo(sound.out());
        } else {
            assertThat(sound.out())
                    .startsWith(served.failedWith(ErrorCode.STORE_DAMAGED).out());
        }
    }

    @Test
    void aNewerFormatIsRefusedWithTheFileAndBothVersions() throws IOException {
        for (Path file : files()) {
            int format = Map.of("catalog", 4, "directory", 4)
                    .getOrDefault(file.getFileName().toString(), 1);
            flip(file, FileKind.HEADER_BYTES - 1);
            assertThat(cli.call("verify")
                            .failedWith(ErrorCode.STORE_FORMAT_NEWER)
                            .err())
                    .contains("file: " + file + "\n", "limit: " + format, "need: " + (16 + format));
            flip(file, FileKind.HEADER_BYTES - 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "failure", ".run", ".deltas"})
    void damageIsNamedWhileTheEngineRuns(String kind) throws IOException {
        cli.call("run", cli.flow(), "--source", events, "--until-idle", "--retain", "forever")
                .failedWith(ErrorCode.DIVISION_BY_ZERO);
        Path file = files().stream()
                .filter(any -> any.toString().endsWith(kind))
                .findFirst()
                .orElseThrow();
        try (Cli.Background engine = cli.follow(events)) {
            cli.call("verify").succeeded();
            flip(file, Files.size(file) / 2);

            assertThat(cli.call("verify").failedWith(ErrorCode.STORE_DAMAGED).err())
                    .contains("file: " + file + "\n");
            assertThat(engine.result()).isNotDone();
        }
    }
}
