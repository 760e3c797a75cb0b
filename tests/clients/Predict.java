import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;

/** Posts each file to the URL before it, and prints the answers. It offers to upgrade to h2c. */
class Predict {
    public static void main(String[] arguments) throws Exception {
        var client = HttpClient.newHttpClient();
        for (int at = 0; at < arguments.length; at += 2) {
            var body = HttpRequest.BodyPublishers.ofFile(Path.of(arguments[at + 1]));
            var request = HttpRequest.newBuilder(URI.create(arguments[at])).POST(body).build();
            System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    }
}
