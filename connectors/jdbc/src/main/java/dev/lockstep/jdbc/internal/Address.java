package dev.lockstep.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where the tables are and who logs in. It never holds a password, so it is safe to print. */
record Address(String user, String host, int port, String database, String schema) {
    private static final int DEFAULT_PORT = 5432;
    private static final String DEFAULT_SCHEMA = "lockstep";
    private static final Pattern PASSWORD = Pattern.compile("://[^:@]*:.*@|[?&]password=");
    private static final Pattern URL = Pattern.compile("postgres(?:ql)?://(?:(?<user>[^/?]+)@)?"
            + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<database>[^/?]+)?)?"
            + "(?:\\?schema=(?<schema>[^&]+))?");

    /** No refusal repeats the URL, in case it holds a secret. */
    static Address parse(String url) {
        if (PASSWORD.matcher(url).find()) {
            throw ErrorCode.BAD_ARGUMENT.error("the sink's URL holds a password, which other users could see;"
                    + " give it in PGPASSWORD or ~/.pgpass");
        }
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw malformed();
        }
        String defaultUser = requireNonNullElse(System.getenv("PGUSER"), System.getProperty("user.name"));
        String user = decode(parts.group("user"), defaultUser);
        int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        String schema = decode(parts.group("schema"), DEFAULT_SCHEMA);
        if (port < 1 || port > 0xFFFF) {
            throw malformed();
        }
        if (!Identifiers.fits(schema)) {
            throw ErrorCode.BAD_ARGUMENT.error("the name of the sink's schema is longer than PostgreSQL's 63 bytes");
        }
        return new Address(user, parts.group("host"), port, decode(parts.group("database"), user), schema);
    }

    private static String decode(@Nullable String part, String fallback) {
        try {
            return part == null ? fallback : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    private static LockstepException malformed() {
        return ErrorCode.BAD_ARGUMENT.error(
                "a PostgreSQL sink is written postgres://user@host:port/database, and takes only ?schema=NAME");
    }

    String jdbcUrl() {
        return "jdbc:postgresql://" + host + ":" + port + "/" + URLEncoder.encode(database, UTF_8);
    }

    @Override
    public String toString() {
        return "postgres://" + user + "@" + host + ":" + port + "/" + database
                + (schema.equals(DEFAULT_SCHEMA) ? "" : "?schema=" + schema);
    }
}
