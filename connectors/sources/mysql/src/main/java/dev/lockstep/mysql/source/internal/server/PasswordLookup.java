package dev.lockstep.mysql.source.internal.server;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the password where the server's own clients do. */
final class PasswordLookup {
    private static final Pattern SETTING =
            Pattern.compile("password\\s*=\\s*(?:\"(?<double>.*)\"|'(?<single>.*)'|(?<bare>[^#]*?))\\s*(#.*)?");

    private PasswordLookup() {}

    /** Empty if there is none. */
    static String find() {
        String given = System.getenv("MYSQL_PWD");
        Path file = Path.of(System.getProperty("user.home"), ".my.cnf");
        if (given != null || !Files.exists(file)) {
            return requireNonNullElse(given, "");
        }
        try {
            return inOptions(TextFiles.decode(Files.readAllBytes(file)).lines().toList());
        } catch (IOException e) {
            throw ErrorCode.FILE_UNREADABLE
                    .error("the option file cannot be read", e)
                    .with(Fact.FILE, file);
        }
    }

    /** The last one in a {@code [client]} group. */
    static String inOptions(List<String> lines) {
        String password = "";
        boolean isForClients = false;
        for (String line : lines) {
            Matcher setting = SETTING.matcher(line.strip());
            if (line.strip().startsWith("[")) {
                isForClients = line.strip().startsWith("[client]");
            } else if (isForClients && setting.matches()) {
                password = Stream.of("double", "single", "bare")
                        .map(setting::group)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElseThrow();
            }
        }
        return password;
    }
}
