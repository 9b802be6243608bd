import json

import pytest
import zmq
from gnuradio.sei import SeiError
from gnuradio.sei.radio.board import Board
from gnuradio.sei.radio.feed import Feeds, endpoint, publishing, write_key
from support import free_port


def decision(receiver="a", emitter="T1", confidence=1.0):
    return {
        "type": "decision",
        "version": 1,
        "receiver": receiver,
        "emitter": emitter,
        "confidence": confidence,
        "frames": 16,
    }


def delivered(send, feeds, tries):
    for _ in range(tries):
        send(decision())
        if events := list(feeds.read(0.05)):
            return events
    return []


@pytest.mark.parametrize("address", ["5580", "localhost:5580", "tcp://127.0.0.1:5580"])
def test_loopback_is_the_default(address):
    assert endpoint(address, secured=False) == "tcp://127.0.0.1:5580"


@pytest.mark.parametrize("address", ["0.0.0.0:5580", "*:5580", "127.0.0.1.example:5580", "192.0.2.1:5580"])
def test_any_other_address_needs_a_key_or_an_opt_out(address):
    with pytest.raises(SeiError, match="not on loopback"):
        endpoint(address, secured=False)
    assert endpoint(address, secured=True) == f"tcp://{address}"


@pytest.mark.parametrize("address", ["", "99999", "ipc://x", "host", "tcp://127.0.0.1:1;192.0.2.1:2"])
def test_refuses_what_is_no_address(address):
    with pytest.raises(SeiError, match="cannot read"):
        endpoint(address, secured=True)


def test_only_holders_of_the_key_hear_a_secured_feed(tmp_path):
    write_key(key := tmp_path / "key")
    write_key(other := tmp_path / "other")
    assert key.stat().st_mode & 0o077 == 0
    with pytest.raises(FileExistsError):
        write_key(key)
    with publishing(port := str(free_port()), key) as send:
        for held, heard in [(key, True), (other, False), (None, False), ("public", False)]:
            feeds = Feeds([port], key if held == "public" else held)
            if held == "public":  # knows the server's public key, but not the secret
                (socket,) = feeds._sockets.values()
                socket.disconnect(feeds.endpoints[0])
                list(feeds.read(0.1))
                socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
                socket.connect(feeds.endpoints[0])
            assert bool(delivered(send, feeds, 100 if heard else 8)) == heard
            feeds.close()


def test_bad_messages_are_skipped_and_the_feed_goes_on():
    with zmq.Context.instance().socket(zmq.PUB) as socket:
        socket.linger, port = 0, free_port()
        socket.bind(f"tcp://127.0.0.1:{port}")
        feeds = Feeds([str(port)])
        assert delivered(socket.send_json, feeds, 100)
        list(feeds.read(0.1))
        for data in (b"\xff", b"[]", b"[" * 50_000, json.dumps(decision(confidence="high")).encode()):
            socket.send(data)
        socket.send_json({**decision(), "padding": "x" * 100_000})
        assert list(feeds.read(0.3)) == [] and feeds.refused == 4
        assert delivered(socket.send_json, feeds, 200)
        feeds.close()


def test_each_receiver_has_one_vote_and_none_without_a_signal():
    board = Board(list("abcd"))
    for feed, emitter, count in [("a", "T1", 50), ("b", "T2", 1), ("c", "T2", 1), ("d", "T1", 9)]:
        for _ in range(count):
            board.add(feed, decision(feed, emitter, 0.9))
    board.add("d", {"type": "status", "receiver": "d", "signal": False})
    assert board.merged() == {"emitter": "T2", "confidence": 0.6, "receivers": 3, "agreeing": 2}


def test_a_stray_name_does_not_outvote_unknown():
    board = Board(["a"])
    for emitter in [None] * 9 + ["T1"]:
        board.add("a", decision("a", emitter, 0.99))
    assert board.merged() == {"emitter": None, "confidence": 0.9, "receivers": 1, "agreeing": 1}
