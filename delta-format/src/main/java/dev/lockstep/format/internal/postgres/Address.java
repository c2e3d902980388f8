package dev.lockstep.format.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a database is and who logs in. It never holds a password, so it is safe to print.
 *
 * @param parameters those after the URL's question mark
 */
public record Address(String user, String host, int port, String database, Map<String, String> parameters) {
    private static final int DEFAULT_PORT = 5432;
    private static final Pattern PASSWORD = Pattern.compile("://[^:@]*:.*@|[?&](?:ssl)?password=");
    private static final Pattern URL = Pattern.compile("postgres(?:ql)?://(?:(?<user>[^/?]+)@)?"
            + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<database>[^/?]+)?)?"
            + "(?:\\?(?<query>.+))?");

    /**
     * No refusal repeats the URL, in case it holds a secret.
     *
     * @param ownParameters those that the caller takes, beside those of {@link Tls}
     */
    public static Address parse(String url, String... ownParameters) {
        if (PASSWORD.matcher(url).find()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "the URL holds a password, which other users could see; give it in PGPASSWORD or ~/.pgpass");
        }
        List<String> allowed =
                Stream.concat(Stream.of(ownParameters), Tls.PARAMETERS.stream()).toList();
        try {
            return read(url, allowed);
        } catch (IllegalArgumentException e) {
            throw ErrorCode.BAD_ARGUMENT.error("a PostgreSQL URL is postgres://user@host:port/database, and may end in"
                    + " ?name=value&name=value with each of these names once: " + String.join(", ", allowed));
        }
    }

    private static Address read(String url, List<String> allowed) {
        Matcher parts = URL.matcher(url);
        require(parts.matches());
        String defaultUser = requireNonNullElse(System.getenv("PGUSER"), System.getProperty("user.name"));
        String user = decode(parts.group("user"), defaultUser);
        int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        require(port >= 1 && port <= 0xFFFF);
        Map<String, String> parameters = new HashMap<>();
        String query = parts.group("query");
        for (String parameter : query == null ? new String[0] : query.split("&", -1)) {
            String[] pair = parameter.split("=", 2);
            require(pair.length == 2 && allowed.contains(pair[0]) && !pair[1].isEmpty());
            require(parameters.put(pair[0], decode(pair[1], "")) == null);
        }
        parameters.putAll(Tls.settings(parameters, System.getenv()));
        return new Address(
                user, parts.group("host"), port, decode(parts.group("database"), user), Map.copyOf(parameters));
    }

    private static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException();
        }
    }

    private static String decode(@Nullable String part, String fallback) {
        return part == null ? fallback : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://" + host + ":" + port + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** The driver's properties that every connection has. They may hold the password. */
    public Properties login() {
        Properties login = new Properties();
        login.setProperty("user", user);
        login.setProperty("tcpKeepAlive", "true");
        Tls.PARAMETERS.stream().filter(parameters::containsKey).forEach(name -> login.put(name, parameters.get(name)));
        // Without a password here, the driver looks in the pgpass file.
        String password = System.getenv("PGPASSWORD");
        if (password != null && !password.isEmpty()) {
            login.setProperty("password", password);
        }
        return login;
    }

    /** Without the parameters, so that a new certificate does not make it another database. */
    @Override
    public String toString() {
        return "postgres://" + user + "@" + host + ":" + port + "/" + database;
    }
}
