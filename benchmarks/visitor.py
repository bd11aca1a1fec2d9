"""A visitor without a browser: speaks the dashboard's own protocol, so that thirty are cheap."""

import time
import uuid
from contextlib import ExitStack

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE_SECONDS = 180


class Visitor:
    """`elements` is what the page shows now, and `waits` how long each change took to come back."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.get(f"{address}/_stcore/health", timeout=PATIENCE_SECONDS)
        stream = address.replace("http", "ws") + "/_stcore/stream"
        connection = connect(stream, origin=address, proxy=None, max_size=None, ping_interval=None)
        self._open = ExitStack()
        self.socket = self._open.enter_context(connection)
        self.elements: list = []
        self.waits: list[float] = []
        self._page = self._session_id = ""
        self._uploads: list[WidgetState] = []

    def leave(self) -> None:
        self._open.close()

    def go_to(self, page: str) -> None:
        self._page = page
        self._rerun()

    def choose(self, label: str, option: str) -> None:
        self._rerun(WidgetState(id=self._widget("selectbox", label), string_value=option))

    def upload(self, name: str, content: bytes) -> None:
        file_id = str(uuid.uuid4())
        self.http.put(
            f"{self.address}/_stcore/upload_file/{self._session_id}/{file_id}",
            files={"file": (name, content)},
            headers={"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]},
            timeout=PATIENCE_SECONDS,
        ).raise_for_status()
        state = WidgetState(id=self._widget("file_uploader", "Upload"))
        state.file_uploader_state_value.uploaded_file_info.add(name=name, file_id=file_id)
        self._uploads = [state]
        self._rerun()

    def shown(self) -> bytes:
        return b"".join(element.SerializeToString() for element in self.elements)

    def errors(self) -> list[str]:
        return [
            str(element)
            for element in self.elements
            if element.HasField("exception") or element.alert.format == element.alert.ERROR
        ]

    def _widget(self, kind: str, label: str) -> str:
        widgets = (getattr(element, kind) for element in self.elements if element.HasField(kind))
        return next(widget.id for widget in widgets if widget.label.startswith(label))

    def _rerun(self, *changes: WidgetState) -> None:
        request = BackMsg()
        request.rerun_script.page_name = self._page
        request.rerun_script.widget_states.widgets.extend([*self._uploads, *changes])
        started = time.perf_counter()
        self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self.socket.recv(PATIENCE_SECONDS))
            if message.HasField("new_session"):
                self._session_id, self.elements = message.new_session.initialize.session_id, []
            elif message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
            elif message.HasField("script_finished") and (
                message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                return self.waits.append(time.perf_counter() - started)
