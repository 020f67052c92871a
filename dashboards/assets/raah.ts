import "./parts/copy";
import "./parts/forms";
import "./parts/menus";
import "./parts/requests";
import "./parts/theme";
