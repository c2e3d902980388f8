package dev.lockstep.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The URLs that one connector takes, and their parser. It is immutable. A form starts with only a scheme and a path, as
 * for a file, and each {@code with} method allows more.
 *
 * <pre>{@code
 * UrlForm journal = UrlForm.of("journal", "journal:///path/to/file");
 * UrlForm postgres = UrlForm.of("PostgreSQL", "postgres://user@host:port/database")
 *         .withAlias("postgresql").withUser().withHost().withParameters(List.of("sslmode"));
 *
 * postgres.parse("postgres://app@localhost/shop").path();   // Optional[shop]
 * }</pre>
 *
 * <p>A URL with a password is always refused, since other users can see a command line. No refusal repeats the URL.
 */
public final class UrlForm {
    private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][\\w+.:-]*)://|([a-zA-Z][\\w+.-]*):");
    /** It is wide on purpose, since a password that is typed without percent-encoding can hold any character. */
    private static final Pattern PASSWORD_OF_USER = Pattern.compile("://(?:[^:@/]*:.*|[^:/]*:[^/]*)@");

    private static final Pattern PASSWORD_PARAMETER = Pattern.compile("[?&](?:ssl)?password=");
    private static final Pattern AUTHORITY_AND_PATH =
            Pattern.compile("(?:(?<user>[^/]+)@)?(?<hosts>[^/]+)(?:/(?<path>.*))?");
    private static final Pattern HOST = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

    private final String product;
    private final String usage;
    private final List<String> schemes;
    private final boolean takesUser;
    private final int maxHosts;
    private final List<String> parameters;
    private final String passwordPlace;

    private UrlForm(
            String product,
            String usage,
            List<String> schemes,
            boolean takesUser,
            int maxHosts,
            List<String> parameters,
            String passwordPlace) {
        this.product = product;
        this.usage = usage;
        this.schemes = schemes;
        this.takesUser = takesUser;
        this.maxHosts = maxHosts;
        this.parameters = parameters;
        this.passwordPlace = passwordPlace;
    }

    /**
     * A form without hosts, in which all that follows {@code scheme://} or {@code scheme:} is the path.
     *
     * @param product names the connector in messages, as in "a PostgreSQL URL is ..."
     * @param usage a model URL for people, which starts with the scheme
     */
    public static UrlForm of(String product, String usage) {
        String scheme = schemeOf(usage)
                .orElseThrow(() -> new IllegalArgumentException("the usage must start with a scheme: " + usage));
        return new UrlForm(product, usage, List.of(scheme), false, 0, List.of(), "the connector's credentials");
    }

    /** Also takes another scheme. */
    public UrlForm withAlias(String scheme) {
        List<String> all = Stream.concat(schemes.stream(), Stream.of(scheme)).toList();
        return new UrlForm(product, usage, all, takesUser, maxHosts, parameters, passwordPlace);
    }

    /** Allows {@code user@} before the host. */
    public UrlForm withUser() {
        return new UrlForm(product, usage, schemes, true, maxHosts, parameters, passwordPlace);
    }

    /** Requires one {@code host} or {@code host:port}. */
    public UrlForm withHost() {
        return new UrlForm(product, usage, schemes, takesUser, 1, parameters, passwordPlace);
    }

    /** Requires one or more of them, separated by commas. */
    public UrlForm withHosts() {
        return new UrlForm(product, usage, schemes, takesUser, Integer.MAX_VALUE, parameters, passwordPlace);
    }

    /** Also allows these names after the question mark, each once and with a value. */
    public UrlForm withParameters(List<String> names) {
        List<String> all = Stream.concat(parameters.stream(), names.stream()).toList();
        return new UrlForm(product, usage, schemes, takesUser, maxHosts, all, passwordPlace);
    }

    /** Says where a password belongs, as in "PGPASSWORD or ~/.pgpass", for the refusal of a URL that holds one. */
    public UrlForm withPasswordIn(String place) {
        return new UrlForm(product, usage, schemes, takesUser, maxHosts, parameters, place);
    }

    /** The schemes that it takes, the main one first. */
    public List<String> schemes() {
        return schemes;
    }

    /** The model URL for people. */
    public String usage() {
        return usage;
    }

    /** Splits a URL into its parts, or refuses it with BAD_ARGUMENT. */
    public ConnectorUrl parse(String url) {
        if (PASSWORD_OF_USER.matcher(url).find()
                || PASSWORD_PARAMETER.matcher(url).find()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "the URL holds a password, which other users could see; give it in " + passwordPlace);
        }
        String scheme = schemeOf(url).filter(schemes::contains).orElseThrow(this::malformed);
        boolean hasSlashes = url.startsWith("://", scheme.length());
        String[] placeAndQuery =
                url.substring(scheme.length() + (hasSlashes ? 3 : 1)).split("\\?", 2);
        Map<String, String> given = placeAndQuery.length == 2 ? parametersOf(placeAndQuery[1]) : Map.of();
        if (maxHosts == 0) {
            return new ConnectorUrl(this, scheme, null, List.of(), placeAndQuery[0], given);
        }
        Matcher parts = AUTHORITY_AND_PATH.matcher(placeAndQuery[0]);
        require(hasSlashes && parts.matches());
        @Nullable String user = parts.group("user");
        @Nullable String path = parts.group("path");
        require(user == null || takesUser);
        return new ConnectorUrl(
                this,
                scheme,
                user == null ? null : decode(user),
                hostsOf(parts.group("hosts")),
                path == null ? "" : path,
                given);
    }

    private List<ConnectorUrl.Host> hostsOf(String text) {
        List<ConnectorUrl.Host> hosts = new ArrayList<>();
        for (String each : text.split(",", -1)) {
            Matcher host = HOST.matcher(each);
            require(host.matches() && hosts.size() < maxHosts);
            OptionalInt port =
                    Stream.ofNullable(host.group(2)).mapToInt(Integer::parseInt).findAny();
            require(port.stream().allMatch(number -> number >= 1 && number <= 0xFFFF));
            hosts.add(new ConnectorUrl.Host(host.group(1), port));
        }
        return hosts;
    }

    private Map<String, String> parametersOf(String query) {
        Map<String, String> given = new HashMap<>();
        for (String parameter : query.split("&", -1)) {
            String[] pair = parameter.split("=", 2);
            require(pair.length == 2 && !pair[1].isEmpty());
            if (!parameters.contains(pair[0]) && pair[0].matches("[\\w.-]{1,40}")) {
                throw ErrorCode.BAD_ARGUMENT.error(rule() + "; it has no option " + pair[0]);
            }
            require(parameters.contains(pair[0]) && given.put(pair[0], decode(pair[1])) == null);
        }
        return given;
    }

    /** The refusal of a URL that is not of this form, for a connector that has further rules. */
    public LockstepException malformed() {
        return ErrorCode.BAD_ARGUMENT.error(rule());
    }

    private String rule() {
        return "a " + product + " URL is " + usage
                + (parameters.isEmpty()
                        ? ""
                        : ", and may end in ?name=value&name=value with each of these names once: "
                                + String.join(", ", parameters));
    }

    private void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw malformed();
        }
    }

    /** Undoes percent-encoding. A plus stays a plus, as it does outside HTML forms. */
    String decode(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    static Optional<String> schemeOf(String url) {
        Matcher start = SCHEME.matcher(url);
        return start.lookingAt() ? Optional.of(start.group(start.group(1) == null ? 2 : 1)) : Optional.empty();
    }
}
