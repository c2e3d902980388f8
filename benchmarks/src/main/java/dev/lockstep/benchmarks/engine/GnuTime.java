package dev.lockstep.benchmarks.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures with GNU time, which reads the kernel's account of a finished child. Java 17 has no call for that. */
public record GnuTime(String executable) implements Meter {
    private static final String USER_SYSTEM_WALL_KIBIBYTES = "%U %S %e %M";

    @Override
    public Usage measure(List<String> command, Path folder) throws IOException {
        Path usage = folder.resolve("usage.txt");
        List<String> timed =
                new ArrayList<>(List.of(executable, "-f", USER_SYSTEM_WALL_KIBIBYTES, "-o", usage.toString()));
        timed.addAll(command);
        ChildProcess.run(timed, folder, "run");
        return parse(Files.readString(usage));
    }

    static Usage parse(String line) {
        String[] fields = line.strip().split(" ", -1);
        return new Usage(
                Double.parseDouble(fields[0]) + Double.parseDouble(fields[1]),
                Double.parseDouble(fields[2]),
                Double.parseDouble(fields[3]) / 1024);
    }
}
